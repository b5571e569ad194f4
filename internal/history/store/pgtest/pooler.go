package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Pooler puts a real PgBouncer before s until the test ends, and returns a database's URL through it.
// It has its defaults but for settings, each of which is NAME=VALUE.
func (s *Server) Pooler(t testing.TB, url string, settings ...string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("PgBouncer is missing: install it, such as with apt install pgbouncer")
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	port, err := freePort(t.Context())
	must(err)
	file, users := filepath.Join(s.dir, fmt.Sprint("pooler", port, ".ini")), filepath.Join(s.dir, "pooler-users")
	database := strings.TrimSuffix(filepath.Base(url), "?sslmode=disable")
	must(os.WriteFile(users, fmt.Appendf(nil, "\"whowaits\" %q\n", Password), 0o644))                                                                                                     //nolint:gosec // PgBouncer runs as nobody
	must(os.WriteFile(file, fmt.Appendf(nil, "[databases]\n%s = host=127.0.0.1 port=%d\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_file = %s\n%s\n", //nolint:gosec // likewise
		database, s.port, port, users, strings.Join(settings, "\n")), 0o644))

	cmd := s.command(context.WithoutCancel(t.Context()), "pgbouncer", file)
	cmd.Path = program
	must(cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	address := fmt.Sprint("127.0.0.1:", port)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", address)
		if err == nil || time.Now().After(deadline) {
			must(err)
			must(conn.Close())
			return strings.Replace(url, fmt.Sprint("127.0.0.1:", s.port), address, 1)
		}
	}
}

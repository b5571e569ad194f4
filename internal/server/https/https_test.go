package https_test

import (
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/https"
	"whowaits/internal/server/https/httpstest"
)

var must = agenttest.Must

func accepts(t *testing.T, client, server *tls.Config) bool {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = tls.Server(conn, server).HandshakeContext(t.Context()) // the client's verdict counts
			_ = conn.Close()
		}
	}()
	conn, err := (&tls.Dialer{Config: client}).DialContext(t.Context(), "tcp", listener.Addr().String())
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

func TestARenewalIsServedOnceItIsWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	old := httpstest.Issue(t, "laptop.test", "cert", "key")
	server, _, err := https.Server("cert", "key")
	must(t, err)
	renewed := httpstest.Issue(t, "laptop.test", "new-cert", "new-key")

	for _, step := range []struct {
		name   string
		change func() error
		served *tls.Config
	}{
		{"the certificate is gone", func() error { return os.Remove("cert") }, old},
		{"the key is still the old one", func() error { return os.Rename("new-cert", "cert") }, old},
		{"both are new", func() error { return os.Rename("new-key", "key") }, renewed},
	} {
		must(t, step.change())
		if !accepts(t, step.served, server) {
			t.Errorf("when %s, the wrong certificate is served", step.name)
		}
	}
}

func TestAClientTrustsOnlyItsOwnDaemon(t *testing.T) {
	t.Chdir(t.TempDir())
	httpstest.Issue(t, "laptop.test", "cert", "key")
	server, own, err := https.Server("cert", "key")
	must(t, err)
	other, _, err := https.Server("cert", "key")
	must(t, err)
	client, err := https.Client(own)
	must(t, err)
	if ours, theirs := accepts(t, client, server), accepts(t, client, other); !ours || theirs {
		t.Errorf("trusts its own daemon: %v; another: %v", ours, theirs)
	}
}

func TestUnusableFilesAreNamed(t *testing.T) {
	cert, key := filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
	httpstest.Issue(t, "laptop.test", cert, key)
	for _, files := range [][2]string{{cert, key + ".missing"}, {key, cert}} {
		if _, _, err := https.Server(files[0], files[1]); err == nil || !strings.Contains(err.Error(), files[1]) {
			t.Errorf("%q: got %v", files, err)
		}
	}
}

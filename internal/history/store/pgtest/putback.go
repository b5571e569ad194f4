package pgtest

import (
	"bytes"
	"os"
	"testing"
)

func (s *Server) run(t testing.TB, input []byte, program string, args ...string) (output, complaint []byte, err error) {
	t.Helper()
	cmd := s.command(t.Context(), program, args...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err = cmd.Output()
	return output, stderr.Bytes(), err
}

// Dump runs pg_dump. restore then has pg_restore put that in the database's place, which ends no connection.
func (s *Server) Dump(t testing.TB, url string) (restore func(flags ...string)) {
	t.Helper()
	dump, complaint, err := s.run(t, nil, "pg_dump", "--format=custom", url)
	if err != nil {
		t.Fatalf("pg_dump: %v\n%s", err, complaint)
	}
	return func(flags ...string) {
		t.Helper()
		for {
			_, complaint, err := s.run(t, dump, "pg_restore", append(flags, "--clean", "--if-exists", "--dbname", url)...)
			if err == nil {
				return
			}
			if !bytes.Contains(complaint, []byte("deadlock detected")) { // with a daemon's transaction
				t.Fatalf("pg_restore: %v\n%s", err, complaint)
			}
		}
	}
}

// Replica makes a physical copy that follows no further. failOver kills the server, and starts the copy at its address.
func (s *Server) Replica(t testing.TB) (failOver func()) {
	t.Helper()
	replica := s.dir + "-replica"
	t.Cleanup(func() { _ = os.RemoveAll(replica) })
	if _, complaint, err := s.run(t, nil, "pg_basebackup", "--checkpoint=fast", "--no-sync", "--pgdata", replica, "--dbname", s.url("postgres")); err != nil {
		t.Fatalf("pg_basebackup: %v\n%s", err, complaint)
	}
	return func() {
		t.Helper()
		err := s.Close()
		if err == nil {
			err = os.Rename(replica, s.dir)
		}
		if err == nil {
			err = s.Start(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

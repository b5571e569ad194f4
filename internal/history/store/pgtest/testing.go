//go:build unix

package pgtest

import (
	"errors"
	"os"
	"testing"
)

// ForTest returns a server that ends with the test, and the URL of a database on it.
// Without PostgreSQL it skips the test, or fails it in CI.
func ForTest(t testing.TB, settings ...string) (*Server, string) {
	t.Helper()
	s, err := New(t.Context(), settings...)
	if Skippable(err) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	url, err := s.NewDatabase(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s, url
}

// Skippable reports whether err only says that PostgreSQL is missing, outside CI.
func Skippable(err error) bool { return errors.Is(err, ErrMissing) && os.Getenv("CI") == "" }

package pgtest

import (
	"errors"
	"os"
	"testing"
)

// ForTest returns a server that ends with the test, and the URL of a database on it.
func ForTest(t testing.TB, settings ...string) (*Server, string) {
	t.Helper()
	Require(t)
	s, err := New(t.Context(), settings...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	url, err := s.NewDatabase(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s, url
}

// Require skips the test if PostgreSQL is not installed, or fails it in CI.
func Require(t testing.TB) {
	t.Helper()
	if _, err := programs(); Skippable(err) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Skippable reports whether err only says that PostgreSQL is missing, outside CI.
func Skippable(err error) bool { return errors.Is(err, ErrMissing) && os.Getenv("CI") == "" }

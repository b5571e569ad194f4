package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"whowaits/internal/history/store/pgtest"
)

// postgres is set while the suite runs for the second time.
var postgres *pgtest.Server

func TestMain(m *testing.M) { os.Exit(onBoth(m)) }

func onBoth(m *testing.M) int {
	if code := m.Run(); code != 0 {
		return code
	}
	fmt.Println("Again, on PostgreSQL")
	var err error
	if postgres, err = pgtest.New(context.Background()); err != nil {
		fmt.Println(err)
		if pgtest.Skippable(err) {
			return 0
		}
		return 1
	}
	defer func() { _ = postgres.Close() }()
	return m.Run()
}

// newLocation returns where a new database of the present kind is.
func newLocation(t testing.TB) string {
	t.Helper()
	if postgres == nil {
		return filepath.Join(t.TempDir(), "test.db")
	}
	url, err := postgres.NewDatabase(t.Context())
	must(t, err)
	return url
}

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
	var err error
	postgres, err = pgtest.New(context.Background())
	if pgtest.Skippable(err) {
		return 0
	} else if err != nil {
		fmt.Println(err)
		return 1
	}
	fmt.Println("Again, on PostgreSQL")
	defer func() { _ = postgres.Close() }()
	return m.Run()
}

// TestEveryTestRunsAgainOnPostgreSQL is skipped, and so named in the summary, when the second run is.
func TestEveryTestRunsAgainOnPostgreSQL(t *testing.T) { pgtest.Require(t) }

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

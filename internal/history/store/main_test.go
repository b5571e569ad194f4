package store

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/history/store/pgtest"
)

// postgres is set while the suite runs for the second time.
var postgres *pgtest.Server

func TestMain(m *testing.M) { os.Exit(onBoth(m)) }

// The tests that mean something on one database only. A run leaves out the other's, so
// that what it names as skipped is what was not run at all.
const (
	// Only a file is rebuilt. PostgreSQL plans by the size of a table, so the benchmarks show its indexes.
	sqliteOnly   = "^TestRebuild|^FuzzRebuild|IsNotRebuilt|^TestInspect|InTheOrderOfAnIndex"
	postgresOnly = "ASetback|MigrateOnce|^TestRoundTrips|^TestTotalsHoldWhenMachines|^TestAPooler"
)

func onBoth(m *testing.M) int {
	flag.Parse()
	skip := flag.Lookup("test.skip").Value
	asked := skip.String()
	runWithout := func(names string) int {
		_ = skip.Set(strings.TrimSuffix(names+"|"+asked, "|")) // any text will do
		return m.Run()
	}
	if code := runWithout(postgresOnly); code != 0 {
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
	return runWithout(sqliteOnly)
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

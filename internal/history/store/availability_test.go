package store

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"whowaits/internal/session"
)

func TestANewerFormatIsRefused(t *testing.T) {
	location := newLocation(t)
	s, err := Open(t.Context(), location, session.Machine{ID: "m"})
	must(t, err)
	must(t, s.exec(t.Context(), "raise the format", `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`))
	must(t, s.Close())
	if _, err := Open(t.Context(), location, session.Machine{ID: "m"}); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestMachinesThatStartTogetherMigrateOnce(t *testing.T) {
	location := newLocation(t)
	var starts sync.WaitGroup
	for i := range 4 {
		starts.Go(func() {
			s, err := Open(t.Context(), location, session.Machine{ID: fmt.Sprint(i)})
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
}

func TestAClosedFileHoldsEverything(t *testing.T) {
	path := t.TempDir() + "/test.db"
	s, err := Open(t.Context(), path, session.Machine{ID: "m"})
	must(t, err)
	_, err = s.Files(t.Context())
	must(t, errors.Join(err, s.Close()))
	if _, err := os.Stat(path + "-wal"); !os.IsNotExist(err) {
		t.Errorf("the log is left beside it: %v", err)
	}
}

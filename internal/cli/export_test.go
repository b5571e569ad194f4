package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"whowaits/internal/history/export"
)

func TestSaveIsWholeAndPrivate(t *testing.T) {
	name := filepath.Join(t.TempDir(), "session.md")
	if err := os.WriteFile(name, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	holds := func(want string) {
		t.Helper()
		got, _ := os.ReadFile(name)
		if files, _ := os.ReadDir(filepath.Dir(name)); string(got) != want || len(files) != 1 {
			t.Errorf("got %q among %v, want %q alone", got, files, want)
		}
	}
	if err := save(name, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)), export.Markdown); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a broken download gave %v", err)
	}
	holds("old")
	if err := save(name, strings.NewReader("new"), export.Markdown); err != nil {
		t.Fatal(err)
	}
	holds("new")
	if info, _ := os.Stat(name); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}

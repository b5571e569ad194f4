package sys

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyMacOSFoldsNames(t *testing.T) {
	for _, tc := range []struct {
		path, folder string
		darwin       bool
	}{
		{"/Users/me/Work/shop", "/users/me/work", true},
		{"/Users/me/Cafe\u0301/shop", "/Users/me/caf\u00e9", true},
		{"/Users/me/Workshop", "/users/me/work", false},
	} {
		if within(tc.path, tc.folder, "darwin") != tc.darwin || within(tc.path, tc.folder, "linux") {
			t.Errorf("%+v is judged otherwise", tc)
		}
	}
}

func TestAPathIsSpelledAsOnTheDisk(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"Src/Cafe\u0301", "Src/shop", "Src/Shop"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for typed, want := range map[string]string{"src/CAF\u00c9": "Src/Cafe\u0301", "SRC/shop": "Src/shop", "src/Shop": "Src/Shop", "src/No/x": "Src/No/x"} {
		if got := respell(filepath.Join(dir, typed)); got != filepath.Join(dir, want) {
			t.Errorf("%s is spelled %s", typed, got)
		}
	}
}

func TestAnOpenFileCanBeReplaced(t *testing.T) {
	for _, goos := range []string{"linux", "windows"} {
		path, link := filepath.Join(t.TempDir(), "state"), filepath.Join(t.TempDir(), "link")
		if _, err := open(path, goos); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: a missing file gave %v", goos, err)
		}
		err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.WriteFile(path+".new", []byte("new"), 0o600), os.Symlink(path, link))
		file, opening := open(link, goos)
		if err := errors.Join(err, opening, replace(path+".new", path, goos)); err != nil {
			t.Fatal(goos, err)
		}
		held, _ := io.ReadAll(file)
		now, _ := os.ReadFile(path)
		if err := file.Close(); err != nil || string(held) != "old" || string(now) != "new" {
			t.Errorf("%s: read %q and then %q, %v", goos, held, now, err)
		}
	}
}

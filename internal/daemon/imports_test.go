package daemon

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers are the folders under internal. Each imports only itself and those before it.
var layers = []string{
	"session", "sys", "config", "auth", "agent", "source", "live", "history", "workspace", "control",
	"notify", "fleet", "install", "server", "client", "daemon", "demo", "cli",
}

func TestAFolderImportsOnlyThoseAboveIt(t *testing.T) {
	folders, err := os.ReadDir("..")
	must(t, err)
	equal(t, "the number of folders", len(folders), len(layers))
	must(t, filepath.WalkDir("..", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == ".." {
			return err
		}
		own := slices.Index(layers, strings.Split(filepath.ToSlash(dir), "/")[1])
		if own < 0 {
			t.Errorf("%s is in no layer", dir)
		}
		pkg, _ := build.ImportDir(dir, 0) // a folder with no Go in it imports nothing
		for _, path := range pkg.Imports {
			if ours, ok := strings.CutPrefix(path, "whowaits/internal/"); ok && slices.Index(layers, strings.Split(ours, "/")[0]) > own {
				t.Errorf("%s imports %s", dir, path)
			}
		}
		return nil
	}))
}

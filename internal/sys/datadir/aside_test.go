package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

type files map[string]string

func (f files) write(t *testing.T) Dir {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return Dir(dir)
}

// claimed returns a folder that held f, once a daemon has claimed it.
func (f files) claimed(t *testing.T) string {
	t.Helper()
	dir := f.write(t)
	release, err := dir.Claim()
	if err != nil {
		t.Fatal(err)
	}
	release()
	return string(dir)
}

func (f files) expect(t *testing.T, dir string) {
	t.Helper()
	got, tree := files{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == "lock" {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		got[name] = string(data)
		return err
	})
	if diff := cmp.Diff(f, got); err != nil || diff != "" {
		t.Errorf("%v; files (-want +got):\n%s", err, diff)
	}
}

func TestClaimFinishesWhatACrashLeftOfAReplace(t *testing.T) {
	untouched := files{"db": "old", "db-wal": "log"}
	replaced := files{"db": "new", "damaged-1/db": "old", "damaged-1/db-wal": "log"}
	for name, tc := range map[string]struct{ left, want files }{
		"while writing":    {files{"db": "old", "db-wal": "log", "unfinished/new/db": "ne"}, untouched},
		"before any move":  {files{"db": "old", "db-wal": "log", "damaged-1/new/db": "new"}, replaced},
		"after the log's":  {files{"db": "old", "damaged-1/db-wal": "log", "damaged-1/new/db": "new"}, replaced},
		"with no database": {files{"damaged-1/db": "old", "damaged-1/db-wal": "log", "damaged-1/new/db": "new"}, replaced},
		"after all":        {replaced, replaced},
	} {
		t.Run(name, func(t *testing.T) { tc.want.expect(t, tc.left.claimed(t)) })
	}
}

func TestAReplaceThatFailsChangesNothing(t *testing.T) {
	before := files{"db": "old"}
	dir := before.write(t)
	if _, err := dir.Replace(Damaged, func(folder string) (string, error) {
		return "", errors.Join(os.WriteFile(filepath.Join(folder, "db"), nil, 0o600), errors.New("no room"))
	}); err == nil {
		t.Error("it gave no error")
	}
	before.expect(t, string(dir))
}

func TestADamagedMemoIsSetAside(t *testing.T) {
	dir := files{"devices.json": `{"database": "ou`}.write(t)
	memo := dir.Memo("devices", "ours")
	if err := errors.Join(memo.Vet(), memo.Load(new(string)), memo.Save("phone"), memo.Vet()); err != nil {
		t.Fatal(err)
	}
	asides := dir.Asides(Damaged)
	if len(asides) != 1 {
		t.Fatalf("set aside: %v", asides)
	}
	if kept, err := os.ReadFile(filepath.Join(asides[0].Folder, "devices.json")); string(kept) != `{"database": "ou` {
		t.Errorf("it holds %q, %v", kept, err)
	}
}

func TestAMarkOfDamageGoesWithItsDatabase(t *testing.T) {
	marked := files{"whowaits.db": "old", "whowaits.db-damaged": "a bad page"}
	for name, tc := range map[string]struct{ left, want files }{
		"still there": {marked, marked},
		"removed":     {files{"whowaits.db-damaged": "a bad page"}, files{}},
	} {
		t.Run(name, func(t *testing.T) { tc.want.expect(t, tc.left.claimed(t)) })
	}
}

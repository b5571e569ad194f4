//go:build unix

package gitdiff

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/session"
)

func TestUncommittedIsStagedUnstagedAndUntrackedWork(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit(".gitignore", "*.log\n", ".gitattributes", "made linguist-generated\n", "staged", "1\n", "both", "1\n", "undone", "1\n", "gone", "gone\n",
		"old", numbered("old", 20), "git-old", numbered("other", 20), "image", "\x00a", "touched", "1\n", "touched.bin", "\x00",
		"script", "run\n", "forgotten", "kept\n", "now-folder", "file\n", "now-link", "text\n")
	s.write("staged", "2\n", "both", "2\n", "undone", "2\n", "brief", "brief\n")
	s.git("add", "-A")
	s.git("mv", "git-old", "git-new")
	s.git("rm", "--cached", "forgotten")
	for _, name := range []string{"gone", "old", "brief", "now-folder", "now-link"} {
		s.must(os.Remove(s.path(name)))
	}
	s.write("both", "2\n3\n", "undone", "1\n", "new", numbered("old", 21), "image", "\x00b", "empty", "", "a.log", "1\n", "made", "no end", "now-folder/in", "in\n", "meant", "meant\n")
	s.git("add", "-N", "meant")
	s.touch("touched", "touched.bin")
	s.must(os.Chmod(s.path("script"), 0o700))
	s.must(os.Symlink("staged", s.path("now-link")))
	changes := s.expectEach(uncommitted,
		"modified both +2 -1", "added empty +0 -0", "renamed git-new +0 -0 from git-old", "deleted gone +0 -1", "modified image +0 -0 binary",
		"added made +1 -0", "added meant +1 -0", "renamed new +1 -0 from old", "deleted now-folder +0 -1", "added now-folder/in +1 -0",
		"modified now-link +1 -1 (file became symbolic link)", "modified script +0 -0 (file became executable file)", "modified staged +1 -1")
	for _, f := range changes.Files {
		if f.Folded != (f.Path == "made") {
			t.Errorf("%s: folded is %v", f.Path, f.Folded)
		}
	}
	want := []session.Hunk{{Old: 18, New: 18, Heading: "old 17", Lines: " old 18\n old 19\n old 20\n+old 21\n"}}
	if diff := cmp.Diff(want, s.read(uncommitted, "new").Files[0].Hunks); diff != "" {
		t.Error(diff)
	}
	for _, path := range []string{"touched", "touched.bin", "old", "a.log", "undone", "."} {
		if files := s.read(uncommitted, path).Files; len(files) > 0 {
			t.Errorf("%s gives %+v", path, files)
		}
	}
}

func TestAFilesVersionFollowsItsContent(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("a", "1\n")
	s.write("a", "2\n")
	version := func() string { return s.expect(uncommitted, "modified a +1 -1").Files[0].Version }
	first, again := version(), version()
	s.write("a", "3\n")
	s.touch("a")
	if edited := version(); again != first || edited == first {
		t.Errorf("got %q and %q, and after an edit %q", first, again, edited)
	}
}

func TestAnyNameIsOnlyAName(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	names := []string{"\ttab", " space d ", "\"quoted\\", "*", "--output=x", ":(exclude)a", ":100644 a b c M", "a\nb", "é/ü"}
	var want []string
	for _, name := range names {
		s.write(name, "1\n")
		want = append(want, "modified "+name+" +1 -1")
	}
	s.commit()
	for _, name := range names {
		s.write(name, "-- diff --git\n")
	}
	if os.WriteFile(s.path("\xff"), []byte("\xfe\n"), 0o600) == nil { // macOS takes no such name
		want = append(want, "added \uFFFD +1 -0")
	}
	s.expectEach(uncommitted, want...)
}

func TestLineEndingsCountAsTheyDoForGit(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("crlf", "1\r\n2\r\n", "lf", "1\n2\n", "same", "1\n")
	s.write("crlf", "1\r\n3\r\n", "lf", "1\r\n3\r\n", "same", "1\r\n")
	s.expect(uncommitted, "modified crlf +1 -1", "modified lf +2 -2", "modified same +1 -1")
	s.git("config", "--global", "core.autocrlf", "true")
	s.expect(uncommitted, "modified crlf +1 -1", "modified lf +1 -1")
	s.expectLines("crlf", " 1\r\n-2\r\n+3\r\n")
	s.expectLines("lf", " 1\n-2\n+3\n")
}

func TestTheUsersSettingsChangeNothingButWhatIsIgnored(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("é", "1\n\n2\n3\n4\n5\n", "old", numbered("old", 9))
	s.git("mv", "old", "new")
	s.write("é", "1\n\ntwo\n3\n4\n5\n", "a.swp", "1\n", "../.config/git/ignore", "*.swp\n", "../ignored", "*.swp\nnew\n")
	want := s.read(uncommitted, "é")
	settings := "[color]\nui=always\n[core]\nquotepath\nabbrev=4\n[status]\nshowUntrackedFiles=no\n" +
		"[diff]\nnoprefix\nmnemonicPrefix\ncontext=0\nrenames=false\nalgorithm=patience\nsuppressBlankEmpty\nrelative\nautoRefreshIndex=false\norderFile=/missing\n"
	s.write("../.gitconfig", settings, ".git/config", settings)
	s.expect(uncommitted, "renamed new +0 -0 from old", "modified é +1 -1")
	if diff := cmp.Diff(want, s.read(uncommitted, "é")); diff != "" {
		t.Error(diff)
	}
	s.write("../.config/git/ignore", "", "../.gitconfig", "[core]\nexcludesFile=~/ignored\n")
	s.expect(uncommitted, "renamed new +0 -0 from old", "modified é +1 -1")
}

func TestWithNoCommitAllIsNew(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.expect(uncommitted)
	s.write("a", "1\n")
	s.expect(uncommitted, "added a +1 -0")
	s.git("add", "a")
	s.write("b", "2\n")
	if changes := s.expect(branch, "added a +1 -0", "added b +1 -0"); changes.Base != "" || changes.Branch != "main" {
		t.Errorf("got %+v", changes)
	}
}

func TestAConflictShowsItsMarkers(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("a", "1\n", "dropped", "was\n", "image", "\x001")
	s.git("checkout", "-b", "vat")
	s.git("rm", "dropped")
	s.commit("a", "theirs\n", "image", "\x002", "clean", "clean\n")
	s.git("checkout", "main")
	s.commit("a", "ours\n", "dropped", "is\n", "image", "\x003")
	if _, err := s.try("merge", "vat"); err == nil {
		t.Fatal("the merge had no conflict")
	}
	const note = " (conflict, not resolved)"
	s.expectEach(uncommitted, "modified a +4 -0"+note, "added clean +1 -0", "modified dropped +0 -0"+note, "modified image +0 -0"+note)
	s.expectLines("a", "+<<<<<<< HEAD\n ours\n+=======\n+theirs\n+>>>>>>> vat\n")
}

// addSubmodule commits one at lib, which has the file a.
func (s *scratch) addSubmodule() *scratch {
	s.git("init", "../lib")
	s.at("lib").commit("a", "1\n")
	s.git("submodule", "add", s.at("lib").dir, "lib")
	s.commit()
	return s.at("shop/lib")
}

func TestASubmoduleIsItsCommit(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	lib := s.addSubmodule()
	was := lib.git("rev-parse", "HEAD")
	lib.write("a", "2\n")
	if changes := s.expect(uncommitted); !strings.Contains(changes.Note, "submodule") {
		t.Errorf("the note is %q", changes.Note)
	}
	lib.expect(uncommitted, "modified a +1 -1")
	lib.commit()
	s.git("init", "nested")
	s.at("shop/nested").commit("a", "1\n")
	s.expectEach(uncommitted, "modified lib +1 -1 (submodule)", "added nested +0 -0 (a repository of its own)")
	s.expectLines("lib", "-Subproject commit "+was+"\n+Subproject commit "+lib.git("rev-parse", "HEAD")+"\n")
}

func TestAFilteredFileIsListedOnlyIfWrittenAndThenSaysWhy(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.git("config", "--global", "filter.lfs.clean", "tr a-z A-Z")
	s.commit(".gitattributes", "*.psd filter=lfs\n*.txt filter=unknown\n", "kept.psd", "kept\n", "edited.psd", "old\n", "staged.psd", "old\n", "a.txt", "1\n")
	s.write("staged.psd", "newer\n")
	s.git("add", "staged.psd")
	s.write("edited.psd", "newer\n", "a.txt", "2\n", "new.psd", "fresh\n")
	// As after a checkout, the index is no younger than the files.
	info, err := os.Stat(s.path("staged.psd"))
	s.must(err)
	s.must(os.Chtimes(s.path(".git/index"), info.ModTime(), info.ModTime()))
	s.expectEach(uncommitted, "modified a.txt +1 -1",
		`modified edited.psd +0 -0 (not compared, and perhaps only touched: that would run the filter "lfs")`,
		"added new.psd +1 -0", "modified staged.psd +1 -1")
	s.expectLines("staged.psd", "-OLD\n+NEWER\n")
}

func TestLargeFilesAreCutOrOnlyListed(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit(".gitattributes", "* text=auto diff\n", "grown", "1\n")
	s.write("huge", "", "long", numbered("a line of some length, number", 70_000))
	s.must(os.Truncate(s.path("huge"), 50<<30))
	s.must(os.Truncate(s.path("grown"), maxFile+1))
	const note = " +0 -0 (not compared: larger than 8 MiB)"
	s.expectEach(uncommitted, "modified grown"+note, "added huge"+note, "added long +70000 -0")
	long := s.read(uncommitted, "long").Files[0]
	if lines := linesOf(long); !long.Cut || len(lines) > session.MaxDiffBytes || len(lines) < session.MaxDiffBytes-100 {
		t.Errorf("cut is %v, at %d bytes", long.Cut, len(lines))
	}
}

func TestAListComparesOnlySoMuch(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	for i := range maxCompared / maxFile {
		s.write(fmt.Sprint(i), "")
		s.must(os.Truncate(s.path(fmt.Sprint(i)), maxFile))
	}
	s.write("last", "1\n")
	files := s.read(uncommitted, "").Files
	if got := describe(files[len(files)-1]); got != "added last +0 -0 (lines not counted: the list compares at most 64 MiB)" {
		t.Error(got)
	}
	s.expectLines("last", "+1\n")
}

func TestALongListKeepsTheWork(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	var names []string
	for i := range session.MaxChangedFiles + 5 {
		names = append(names, fmt.Sprint("packages/a/", i))
		s.write(names[i], "same\n")
	}
	s.write("src/work", "1\n")
	changes := s.read(uncommitted, "")
	if last := changes.Files[len(changes.Files)-1]; len(changes.Files) != session.MaxChangedFiles || changes.More != 6 || last.Path != "src/work" {
		t.Errorf("got %d files up to %s, and %d more", len(changes.Files), last.Path, changes.More)
	}
	s.commit()
	s.touch(names...)
	s.write("src/work", "2\n")
	if more := s.expect(uncommitted, "modified src/work +1 -1").More; more != 0 {
		t.Errorf("got %d more", more)
	}
	for _, name := range names[:10] {
		s.must(os.Remove(s.path(name)))
	}
	s.commit()
	s.must(os.Rename(s.path("packages"), s.path("moved")))
	changes = s.read(uncommitted, "")
	if len(changes.Files) != len(names)-10 || changes.More != 0 || changes.Files[0].Status != session.FileRenamed {
		t.Errorf("a moved folder gives %d files from %+v, and %d more", len(changes.Files), changes.Files[0], changes.More)
	}
}

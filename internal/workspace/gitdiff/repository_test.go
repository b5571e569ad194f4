//go:build unix

package gitdiff

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/workspace"
)

// scratch is a repository on the branch main, beside a HOME of its own.
type scratch struct {
	*testing.T
	dir, home string
	excluded  string
	// sparse says that the index is. To expand it, git renews the times of the trees that it names.
	sparse bool
	// terminal, if set, is what plain git prints to.
	terminal *os.File
}

func newScratch(t *testing.T, options ...string) *scratch {
	t.Helper()
	home := workspace.Canonical(t.TempDir())
	s := &scratch{T: t, home: home, dir: filepath.Join(home, "shop")}
	s.must(os.Mkdir(s.dir, 0o700))
	if out, err := s.try(append([]string{"init"}, options...)...); err != nil && len(options) > 0 {
		t.Skipf("this git cannot make such a repository: %s", out)
	}
	s.git("symbolic-ref", "HEAD", "refs/heads/main")
	return s
}

// at returns s with another folder, given from its HOME.
func (s *scratch) at(name string) *scratch {
	return &scratch{T: s.T, home: s.home, dir: filepath.Join(s.home, name), excluded: s.excluded}
}

func (s *scratch) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scratch) environ() []string {
	return []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
}

// try runs plain git.
func (s *scratch) try(args ...string) (string, error) {
	options := []string{"-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(s.Context(), "git", append(options, args...)...)
	cmd.Dir, cmd.Env = s.dir, s.environ()
	if s.terminal != nil {
		cmd.Stdout = s.terminal
		return "", cmd.Run()
	}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (s *scratch) git(args ...string) string {
	s.Helper()
	out, err := s.try(args...)
	if err != nil {
		s.Fatalf("git %v: %v: %s", args, err, out)
	}
	return out
}

// needs skips the test with a git from before 2.minor.
func (s *scratch) needs(minor int) {
	s.Helper()
	var major, has int
	if _, err := fmt.Sscanf(s.git("version"), "git version %d.%d", &major, &has); err == nil && major == 2 && has < minor {
		s.Skipf("needs git 2.%d", minor)
	}
}

func (s *scratch) path(name string) string { return filepath.Join(s.dir, name) }

// write takes names and contents in turn.
func (s *scratch) write(files ...string) {
	s.Helper()
	for i := 0; i < len(files); i += 2 {
		s.must(os.MkdirAll(filepath.Dir(s.path(files[i])), 0o700))
		s.must(os.WriteFile(s.path(files[i]), []byte(files[i+1]), 0o600))
	}
}

func (s *scratch) commit(files ...string) {
	s.Helper()
	s.write(files...)
	s.git("add", "-A")
	s.git("commit", "-m", "more")
}

func (s *scratch) touch(names ...string) {
	s.Helper()
	for _, name := range names {
		s.must(os.Chtimes(s.path(name), time.Time{}, time.Now().Add(time.Hour)))
	}
}

func (s *scratch) reader() Reader {
	return Reader{
		Environ:  append(s.environ(), "GIT_DIR=/elsewhere", "GIT_INDEX_FILE=/elsewhere", "GIT_DIFF_OPTS=-u0"),
		Excludes: func(dir string) bool { return s.excluded != "" && sys.Within(dir, s.excluded) },
	}
}

// read also checks that no file under HOME is written, or even touched.
func (s *scratch) read(scope session.Scope, path string) session.Changes {
	s.Helper()
	before := s.stamps()
	changes, err := s.reader().Read(s.Context(), s.dir, scope, path)
	s.must(err)
	if diff := cmp.Diff(before, s.stamps()); diff != "" {
		s.Errorf("reading wrote:\n%s", diff)
	}
	return changes
}

func (s *scratch) stamps() map[string]int64 {
	stamps := map[string]int64{}
	s.must(filepath.WalkDir(s.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			stamps[path] = info.ModTime().UnixNano()
		}
		if err == nil && s.sparse && !info.IsDir() && sys.Within(path, s.path(".git/objects")) {
			stamps[path] = info.Size()
		}
		return err
	}))
	return stamps
}

func describe(f session.ChangedFile) string {
	text := fmt.Sprintf("%s %s +%d -%d", f.Status, f.Path, f.Added, f.Removed)
	if f.OldPath != "" {
		text += " from " + f.OldPath
	}
	if f.Binary {
		text += " binary"
	}
	if f.Note != "" {
		text += " (" + f.Note + ")"
	}
	return text
}

func (s *scratch) expect(scope session.Scope, want ...string) session.Changes {
	s.Helper()
	changes := s.read(scope, "")
	var got []string
	for _, f := range changes.Files {
		got = append(got, describe(f))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", scope, diff)
	}
	return changes
}

// expectEach also checks that each file's own answer agrees with the list.
func (s *scratch) expectEach(scope session.Scope, want ...string) session.Changes {
	s.Helper()
	changes := s.expect(scope, want...)
	for _, f := range changes.Files {
		alone := s.read(scope, f.Path).Files
		if len(alone) != 1 || describe(alone[0]) != describe(f) || alone[0].Version != f.Version {
			s.Fatalf("%s is, alone, %+v", describe(f), alone)
		}
		lines := "\n" + linesOf(alone[0])
		if !alone[0].Cut && (strings.Count(lines, "\n+") != f.Added || strings.Count(lines, "\n-") != f.Removed) {
			s.Errorf("%s has the lines %q", describe(f), lines)
		}
	}
	return changes
}

func linesOf(f session.ChangedFile) (lines string) {
	for _, h := range f.Hunks {
		lines += h.Lines
	}
	return lines
}

func (s *scratch) expectLines(path, want string) {
	s.Helper()
	if files := s.read(uncommitted, path).Files; len(files) != 1 || linesOf(files[0]) != want {
		s.Errorf("%s: got %+v, want %q", path, files, want)
	}
}

func (s *scratch) expectRefusal(scope session.Scope, code, words string) {
	s.Helper()
	_, err := s.reader().Read(s.Context(), s.dir, scope, "")
	if refusal, ok := errors.AsType[*session.Refusal](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		s.Errorf("got %v, want %s with %q", err, code, words)
	}
}

const (
	uncommitted = session.ScopeUncommitted
	branch      = session.ScopeBranch
)

func numbered(word string, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintln(&text, word, i+1)
	}
	return text.String()
}

func TestAFolderThatCannotBeReadGetsAPlainMessage(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("a", "1\n")
	s.at("gone").expectRefusal(uncommitted, "folder_missing", "is gone")
	s.at("shop/a").expectRefusal(uncommitted, "folder_missing", "is gone")
	(&scratch{T: t}).expectRefusal(uncommitted, "folder_missing", "not known")
	if !workspace.InRepository(s.home) {
		s.at("").expectRefusal(uncommitted, "not_a_repository", "in no git repository")
	}
	s.write("orphan/.git", "gitdir: /nowhere\n", "hollow/.git/x", "")
	s.at("shop/orphan").expectRefusal(uncommitted, "not_a_repository", "leads to no repository")
	s.at("shop/hollow").expectRefusal(uncommitted, "not_a_repository", "leads to no repository")
	s.write(".git/index", "this is no index, though long enough to be taken for one")
	s.expectRefusal(uncommitted, "git_failed", "index")
}

func TestAMissingGitGetsAPlainMessage(t *testing.T) {
	s := newScratch(t)
	t.Setenv("PATH", s.home)
	s.expectRefusal(uncommitted, "git_not_installed", "PATH")
}

func TestAnotherUsersRepositoryIsReadOnlyIfGitTrustsIt(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.needs(36)
	s.write("a", "1\n")
	if err := os.Chown(s.dir, os.Getuid()+1, -1); err != nil {
		t.Skip("only root can give a folder away")
	}
	s.expectRefusal(uncommitted, "repository_not_owned", "another user")
	s.git("config", "--global", "safe.directory", s.dir)
	s.expect(uncommitted, "added a +1 -0")
}

func TestASubfolderAWorktreeAndAnOddlyNamedFolderShowTheirWholeRepository(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("api/a", "1\n", "top", "1\n")
	s.git("worktree", "add", "-b", "vat", "../vat")
	s.write("top", "2\n", ".git/info/exclude", "*.log\n")
	if changes := s.at("shop/api").expect(uncommitted, "modified top +1 -1"); changes.Root != s.dir || changes.Base != "HEAD" || changes.Branch != "main" {
		t.Errorf("got %+v", changes)
	}
	vat := s.at("vat")
	vat.commit("api/b", "1\n")
	vat.write("c", "1\n", "c.log", "1\n")
	vat.expect(uncommitted, "added c +1 -0")
	vat.expect(branch, "added api/b +1 -0", "added c +1 -0")
	odd := s.at("a: \"b\\\né")
	s.must(os.Rename(s.dir, odd.dir))
	odd.expect(uncommitted, "modified top +1 -1")
}

func TestExcludedFoldersShowNothing(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("private/a", "secret\n", "private/b", "more\n", "open", "1\n")
	s.git("worktree", "add", "-b", "vat", "../vat")
	s.git("mv", "private/b", "moved")
	s.write("private/a", "2\n", "private/new/c", "3\n", "open", "2\n")
	s.excluded = s.path("private")
	s.expect(uncommitted, "added moved +1 -0", "modified open +1 -1")
	if files := s.read(uncommitted, "private/a").Files; len(files) > 0 {
		t.Errorf("got %+v", files)
	}
	s.at("shop/private").expectRefusal(uncommitted, "excluded_folder", "excluded")
	s.excluded = s.dir
	s.at("vat").expectRefusal(uncommitted, "excluded_folder", "excluded")
}

func TestEveryFormatOfRepositoryIsRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		minor      int
		init, then []string
	}{
		"sha256":       {29, []string{"--object-format=sha256"}, []string{"status"}},
		"reftable":     {45, []string{"--ref-format=reftable"}, []string{"status"}},
		"packed":       {0, nil, []string{"gc"}},
		"split index":  {0, nil, []string{"update-index", "--split-index"}},
		"sparse":       {35, nil, []string{"sparse-checkout", "set", "--cone", "in"}},
		"sparse index": {35, nil, []string{"sparse-checkout", "set", "--cone", "--sparse-index", "in"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t, c.init...)
			s.needs(c.minor)
			s.commit("in/a", "1\n", "out/b", "1\n", "out/c", "c\n")
			s.git("checkout", "-b", "vat")
			s.commit("out/b", "2\n")
			s.git(c.then...)
			s.sparse = name == "sparse index"
			s.write("in/a", "2\n", "in/new", "new\n")
			s.expect(uncommitted, "modified in/a +1 -1", "added in/new +1 -0")
			s.expectEach(branch, "modified in/a +1 -1", "added in/new +1 -0", "modified out/b +1 -1")
		})
	}
}

//go:build unix

package gitdiff

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// marker makes a program that leaves a file in HOME, and returns its path.
func (s *scratch) marker(name string) string {
	s.Helper()
	// Another test's fork would inherit the open file, and the program could not be run while it lasts.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	s.write(name, "#!/bin/sh\n: > '"+s.home+"/ran'\nexit 1\n")
	s.must(os.Chmod(s.path(name), 0o700))
	return s.path(name)
}

func (s *scratch) ran() bool { return os.Remove(filepath.Join(s.home, "ran")) == nil }

// expectOnlyPlainGitRunsIt is called after the reads.
func (s *scratch) expectOnlyPlainGitRunsIt(control ...string) {
	s.Helper()
	if s.ran() {
		s.Error("reading ran the program")
	}
	if out, _ := s.try(control...); !s.ran() {
		s.Errorf("git %v did not run the program either, so this proves nothing: %s", control, out)
	}
}

func TestNoProgramThatTheRepositoryNamesIsRun(t *testing.T) {
	t.Parallel()
	set := func(name string) func(*scratch, string) {
		return func(s *scratch, program string) { s.git("config", name, program) }
	}
	for name, c := range map[string]struct {
		minor   int
		arm     func(s *scratch, program string)
		control string
	}{
		"fsmonitor":      {16, set("core.fsmonitor"), "status"},
		"clean":          {0, set("filter.x.clean"), "diff"},
		"smudge":         {0, set("filter.x.smudge"), "checkout a"},
		"process":        {0, set("filter.x.process"), "diff"},
		"textconv":       {0, set("diff.x.textconv"), "diff"},
		"diff driver":    {0, set("diff.x.command"), "diff"},
		"external diff":  {0, set("diff.external"), "diff"},
		"alternate refs": {20, set("core.alternateRefsCommand"), "rev-list --alternate-refs"},
		"included filter": {0, func(s *scratch, program string) {
			s.write("../included", "[filter \"x\"]\nclean = "+program+"\n")
			s.git("config", "includeIf.gitdir:shop/.path", "../../included")
		}, "diff"},
		"the worktree's settings": {20, func(s *scratch, program string) {
			s.git("config", "extensions.worktreeConfig", "true")
			s.git("config", "--worktree", "core.fsmonitor", program)
		}, "status"},
		"the user's filter": {0, func(s *scratch, program string) { s.git("config", "--global", "filter.x.clean", program) }, "diff"},
		"hook":              {22, func(s *scratch, _ string) { s.marker(".git/hooks/post-index-change") }, "status"},
		"hooks path": {22, func(s *scratch, _ string) {
			s.git("config", "core.hooksPath", filepath.Dir(s.marker("../hooks/post-index-change")))
		}, "status"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			s.needs(c.minor)
			s.commit(".gitattributes", "* filter=x diff=x\n", "a", "1\n", "touched", "1\n")
			s.git("checkout", "-b", "vat")
			s.git("init", "--bare", "../lender")
			s.write("a", "2\n", "new", "3\n", ".git/objects/info/alternates", s.home+"/lender/objects\n")
			s.touch("touched")
			c.arm(s, s.marker("../program"))
			if files := s.read(branch, "").Files; len(files) < 2 {
				t.Errorf("got %+v", files)
			}
			s.read(uncommitted, "a")
			s.expectLines("new", "+3\n")
			s.expectOnlyPlainGitRunsIt(strings.Fields(c.control)...)
		})
	}
}

func TestNoPagerIsRun(t *testing.T) {
	t.Parallel()
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("the control needs a terminal")
	}
	defer terminal.Close()
	s := newScratch(t)
	s.write("a", "1\n")
	for _, name := range []string{"pager.rev-parse", "pager.config", "pager.diff"} {
		s.git("config", name, s.marker("../program"))
	}
	s.expectEach(uncommitted, "added a +1 -0")
	s.terminal = terminal
	s.expectOnlyPlainGitRunsIt("diff")
}

func TestNoProgramThatASubmoduleNamesIsRun(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	lib := s.addSubmodule()
	s.git("config", "-f", ".gitmodules", "submodule.lib.ignore", "none")
	s.git("config", "diff.submodule", "diff")
	s.commit()
	lib.commit(".gitattributes", "* filter=x\n")
	lib.touch("a")
	for _, name := range []string{"core.fsmonitor", "filter.x.clean", "diff.external"} {
		lib.git("config", name, s.marker("../program"))
	}
	s.expectEach(uncommitted, "modified lib +1 -1 (submodule)")
	s.expectOnlyPlainGitRunsIt("status")
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	t.Parallel()
	// The marker stands in for each way to reach the remote, so no connection is made.
	for name, c := range map[string]struct{ filter, settings string }{
		"ssh":         {"blob:none", "core.sshCommand=PROGRAM remote.origin.url=ssh://127.0.0.1/shop"},
		"helper":      {"blob:none", "protocol.ext.allow=always remote.origin.url=ext::PROGRAM"},
		"upload-pack": {"tree:0", "remote.origin.uploadpack=PROGRAM"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			s.needs(25)
			s.git("config", "uploadpack.allowFilter", "true")
			s.git("config", "uploadpack.allowAnySHA1InWant", "true")
			s.commit("a", "1\n", "b", "b\n")
			s.git("checkout", "-b", "vat")
			s.commit("a", "2\n")
			s.git("clone", "--filter="+c.filter, "file://"+s.dir, "../clone")
			clone := s.at("clone")
			clone.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
			for setting := range strings.FieldsSeq(c.settings) {
				name, value, _ := strings.Cut(setting, "=")
				clone.git("config", name, strings.Replace(value, "PROGRAM", s.marker("../program"), 1))
			}
			clone.write("b", "edited\n")
			clone.expect(uncommitted, "modified b +1 -1")
			if c.filter == "tree:0" {
				clone.expectRefusal(branch, "git_failed", "partial clone")
			} else {
				clone.expectEach(branch, "modified a +0 -0 (not compared: this clone lacks its content, and whowaits fetches nothing)", "modified b +1 -1")
			}
			clone.write(".git/refs/heads/vat", strings.Repeat("2", 40)+"\n")
			clone.expectRefusal(uncommitted, "git_failed", "partial clone")
			clone.expectOnlyPlainGitRunsIt("diff", "origin/main")
		})
	}
}

func TestTheAgentsLockIsNeitherTakenNorWaitedFor(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("a", "1\n", "touched", "1\n")
	s.touch("touched")
	s.write("a", "2\n", ".git/index.lock", "")
	s.expect(uncommitted, "modified a +1 -1")
}

func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("folder/key", "was\n", "file", "text\n")
	outside := s.at("outside")
	outside.write("key", "secret\n")
	s.must(errors.Join(os.RemoveAll(s.path("folder")), os.Remove(s.path("file"))))
	s.must(errors.Join(os.Symlink("../outside", s.path("folder")), os.Symlink("../outside/key", s.path("file"))))
	s.expect(uncommitted, "modified file +1 -1 (file became symbolic link)", "added folder +1 -0 (symbolic link)", "deleted folder/key +0 -1")
	s.expectLines("file", "-text\n+../outside/key\n")
	s.expectLines("folder/key", "-was\n")
	for _, path := range []string{"../outside/key", outside.path("key"), "folder/../../outside/key", ".git/config", ":/file", "fil*", "file\x00"} {
		if files := s.read(uncommitted, path).Files; len(files) > 0 {
			t.Errorf("%q gives %+v", path, files)
		}
	}
	for _, elsewhere := range []string{outside.dir, s.home} {
		s.git("config", "core.worktree", elsewhere)
		s.expectRefusal(uncommitted, "not_a_repository", "core.worktree")
	}
}

func TestAForgedIndexLeadsNowhere(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.write("xx/key", "1\n", "../key", "secret\n")
	s.git("add", "-A")
	s.must(os.RemoveAll(s.path("xx")))
	index, err := os.ReadFile(s.path(".git/index"))
	s.must(err)
	s.write(".git/index", strings.Replace(string(index), "xx/key", "../key", 1))
	if out, _ := s.try("diff"); !strings.Contains(out, "+secret") {
		t.Skipf("this git does not follow it either: %s", out)
	}
	s.expect(uncommitted)
}

func TestAFolderCannotClaimAnotherOnesRepository(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("key", "secret\n")
	s.git("worktree", "add", "-b", "vat", "../vat")
	s.at("").write("file/.git", "gitdir: ../shop/.git\n", "link/a", "", "copy/.git", "gitdir: ../shop/.git/worktrees/vat\n",
		"common/.git/HEAD", "ref: refs/heads/main\n", "common/.git/commondir", "../../shop/.git\n", "common/.git/gitdir", s.home+"/common/.git\n")
	s.must(os.Symlink("../shop/.git", s.at("link").path(".git")))
	for _, name := range []string{"file", "link", "copy", "common"} {
		if out := s.at(name).git("diff", "HEAD"); !strings.Contains(out, "-secret") {
			t.Errorf("%s: plain git shows %q", name, out)
		}
		s.at(name).expectRefusal(uncommitted, "not_a_repository", "another folder")
	}
	s.git("init", "--separate-git-dir", "../apart.git")
	s.write("key", "edited\n")
	s.expect(uncommitted, "modified key +1 -1")
}

func TestAPipeIsNotRead(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("a", "1\n")
	s.must(errors.Join(os.Remove(s.path("a")), syscall.Mkfifo(s.path("a"), 0o600), syscall.Mkfifo(s.path("new"), 0o600)))
	s.expectEach(uncommitted, "modified a +0 -0 (not compared: it is a pipe, a socket or a device)")
	s.must(errors.Join(os.Remove(s.path(".git/index")), syscall.Mkfifo(s.path(".git/index"), 0o600)))
	s.expectRefusal(uncommitted, "git_failed", "not a plain file")
}

func TestAReaderThatLeavesEndsGitAndLeavesNothing(t *testing.T) {
	s := newScratch(t)
	s.commit("sub/a", "1\n")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	// Git waits at each of these pipes until its other end is opened, which only the first one's is.
	first, second := s.path(".gitignore"), s.path("sub/.gitignore")
	s.must(errors.Join(syscall.Mkfifo(first, 0o600), syscall.Mkfifo(second, 0o600)))
	hasReader := func(pipe string) bool {
		file, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return err == nil && file.Close() == nil
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	ended := make(chan error, 1)
	go func() {
		_, err := s.reader().Read(ctx, s.dir, uncommitted, "")
		ended <- err
	}()
	for !hasReader(first) && len(ended) == 0 {
		time.Sleep(time.Millisecond)
	}
	leave()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if hasReader(second) {
		t.Error("git still waits")
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

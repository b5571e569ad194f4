//go:build unix

package gitdiff

import "testing"

func (s *scratch) expectBase(name string, files ...string) {
	s.Helper()
	if got := s.expect(branch, files...).Base; got != name {
		s.Errorf("the base is %q, want %q", got, name)
	}
}

func TestABranchIsComparedWithWhereItLeftTheNearestMainLine(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("first", "first\n")
	s.expectRefusal(branch, "no_base", "no branch to compare with")
	s.git("clone", ".", "../clone")
	s.git("checkout", "-b", "vat")
	s.commit("vat", "vat\n")
	s.git("checkout", "main")
	s.commit("later", "later\n")
	s.git("checkout", "vat")
	s.write("first", "edited\n")
	s.expectBase("main", "modified first +1 -1", "added vat +1 -0")
	s.git("checkout", "--detach")
	if changes := s.expect(branch, "modified first +1 -1", "added vat +1 -0"); changes.Branch != "" {
		t.Errorf("a detached HEAD is on %q", changes.Branch)
	}
	s.git("checkout", "--orphan", "pages")
	s.commit()
	s.expectRefusal(branch, "no_base", "no commit in common with main")

	clone := s.at("clone")
	clone.expectBase("origin/main")
	clone.commit("unpushed", "unpushed\n")
	clone.expectBase("origin/main", "added unpushed +1 -0")
	clone.git("checkout", "-b", "ahead")
	clone.commit("ahead", "ahead\n")
	clone.expectBase("main", "added ahead +1 -0")
	clone.git("fetch")
	clone.git("checkout", "-b", "fresh", "origin/main")
	clone.commit("fresh", "fresh\n")
	clone.git("push", "-u", "origin", "fresh")
	clone.expectBase("origin/main", "added fresh +1 -0")
	clone.git("branch", "develop")
	clone.commit("feature", "feature\n")
	clone.expectBase("develop", "added feature +1 -0")
}

func TestARemotesDefaultBranchMayHaveAnyName(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.git("checkout", "-b", "release/2")
	s.commit("first", "first\n")
	s.git("clone", "--origin", "upstream", ".", "../clone")
	clone := s.at("clone")
	clone.git("checkout", "-b", "vat")
	clone.commit("vat", "vat\n")
	clone.expectBase("upstream/release/2", "added vat +1 -0")
}

func TestAShallowCloneIsReadAsFarAsItGoes(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.commit("first", "first\n")
	s.git("checkout", "-b", "old")
	s.commit("old", "old\n")
	s.git("checkout", "main")
	s.commit("second", "second\n")
	s.git("clone", "--depth=1", "--no-single-branch", "file://"+s.dir, "../clone")
	clone := s.at("clone")
	clone.git("checkout", "-b", "vat")
	clone.commit("vat", "vat\n")
	clone.expectBase("origin/main", "added vat +1 -0")
	clone.git("checkout", "old")
	clone.expect(uncommitted)
	clone.expectRefusal(branch, "no_base", "shallow clone")
}

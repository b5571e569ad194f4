package gitdiff

import (
	"context"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/session"
)

// base is a commit or a tree to compare the folder with.
type base struct{ name, id string }

// mainLines are the usual names of a branch that others start from.
var mainLines = []string{"main", "master", "develop", "trunk"}

func (s *shadow) base(ctx context.Context, scope session.Scope) (base, error) {
	head, err := s.repo.resolve(ctx, "HEAD")
	switch {
	case err != nil:
		return base{}, err
	case head == "":
		empty, err := s.git.line(ctx, "hash-object", "-t", "tree", "--stdin")
		return base{id: empty}, err
	case scope == session.ScopeBranch:
		return s.forkPoint(ctx, head)
	}
	return base{"HEAD", head}, nil
}

// forkPoint returns where head left the main line from which it has the fewest commits of its own.
func (s *shadow) forkPoint(ctx context.Context, head string) (base, error) {
	tips, err := s.repo.mainTips(ctx)
	if err != nil {
		return base{}, err
	}
	if len(tips) == 0 {
		return base{}, session.Refuse(session.Conflict, "no_base", "there is no branch to compare with: no remote's default branch, and no other of %s", strings.Join(mainLines, ", "))
	}
	nearest, fewest := tips[0], math.MaxInt
	for _, tip := range tips {
		count, err := s.git.line(ctx, "rev-list", "--count", head, "^"+tip.id, "--")
		if err != nil {
			return base{}, err
		}
		if own, _ := strconv.Atoi(count); own < fewest {
			nearest, fewest = tip, own
		}
	}
	nearest.id, err = s.git.lookup(ctx, "merge-base", head, nearest.id)
	if err != nil || nearest.id != "" {
		return nearest, err
	}
	if _, err := os.Stat(s.path("shallow")); err == nil {
		return base{}, session.Refuse(session.Conflict, "no_base", "this shallow clone does not reach back to where the branch left %s; git fetch --unshallow gets the rest", nearest.name)
	}
	return base{}, session.Refuse(session.Conflict, "no_base", "the branch has no commit in common with %s", nearest.name)
}

// mainTips returns the main lines that exist, the remotes' first. For a main line itself, they are its copies on the remotes.
func (r *repository) mainTips(ctx context.Context) (tips []base, err error) {
	var names, places []string
	for _, remote := range r.remotes() {
		place := "refs/remotes/" + remote + "/"
		target, err := r.git.lookup(ctx, "symbolic-ref", "-q", place+"HEAD")
		if err != nil {
			return nil, err
		}
		if name, ok := strings.CutPrefix(target, place); ok && !slices.Contains(mainLines, name) {
			names = append(names, name)
		}
		places = append(places, place)
	}
	names = append(names, mainLines...)
	if slices.Contains(names, r.branch) {
		names = []string{r.branch}
	} else {
		places = append(places, "refs/heads/")
	}
	for _, name := range names {
		for _, place := range places {
			id, err := r.resolve(ctx, place+name)
			if err != nil {
				return nil, err
			}
			if id != "" && !slices.ContainsFunc(tips, func(b base) bool { return b.id == id }) {
				short := strings.TrimPrefix(strings.TrimPrefix(place, "refs/remotes/"), "refs/heads/") + name
				tips = append(tips, base{session.Clean(short), id})
			}
		}
	}
	return tips, nil
}

// remotes returns those of origin, upstream and the branch's own remote that are set up.
func (r *repository) remotes() (remotes []string) {
	for _, name := range []string{"origin", "upstream", r.settings["branch."+r.branch+".remote"]} {
		if r.settings["remote."+name+".url"] != "" && plainRef(name) && !slices.Contains(remotes, name) {
			remotes = append(remotes, name)
		}
	}
	return remotes
}

// resolve returns what a ref points to, or "".
func (r *repository) resolve(ctx context.Context, ref string) (string, error) {
	if !plainRef(ref) {
		return "", nil
	}
	return r.git.lookup(ctx, "rev-parse", "-q", "--verify", ref)
}

// plainRef reports whether name has none of the syntax for which rev-parse would read an object.
func plainRef(name string) bool {
	return !strings.ContainsAny(name, "^~:{") && !strings.Contains(name, "..")
}

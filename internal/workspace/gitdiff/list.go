package gitdiff

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

// noSubmoduleStatus keeps git from running itself in a submodule, under that one's settings.
const noSubmoduleStatus = "--ignore-submodules=dirty"

// change is a path at which the folder may differ from the base. It may only have been touched.
type change struct {
	path                           string
	old, new                       side
	untracked, conflict, generated bool
	// filter is that of a file which git would store as a program's output. Only that can be compared with what is stored.
	filter  string
	size    int64     // of both sides
	written time.Time // if its new side is in the folder
	// skipped says why its sides are not to be compared.
	skipped string
}

// list returns the changes at some paths, or at all, and how many more there are than an answer holds.
func (s *shadow) list(ctx context.Context, base string, paths ...string) (changes []change, more int, err error) {
	untracked, err := s.git.run(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--"}, paths...)...)
	if err != nil {
		return nil, 0, err
	}
	changes, err = s.tracked(ctx, base, paths)
	if err == nil && len(changes) > 0 && len(changes)+strings.Count(untracked, "\x00") > session.MaxChangedFiles {
		// Files that were only touched, as all are in a copied folder, must not crowd out the others.
		if _, err := s.git.lookup(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"); err != nil {
			return nil, 0, err
		}
		changes, err = s.tracked(ctx, base, paths)
	}
	if err != nil {
		return nil, 0, err
	}
	changes = s.withoutExcluded(withUntracked(changes, fields(untracked)))
	more = max(len(changes)-room(changes), 0)
	changes, err = s.inspect(ctx, base, changes[:len(changes)-more])
	return changes, more, err
}

// room returns how many changes to look into. Each deleted file may turn out to be one with another, renamed.
func room(changes []change) int {
	room := session.MaxChangedFiles
	for _, c := range changes {
		if !c.new.exists() {
			room++
		}
	}
	return min(room, 2*session.MaxChangedFiles)
}

// tracked compares the files of the index with base, by their sizes and times.
func (s *shadow) tracked(ctx context.Context, base string, paths []string) (changes []change, err error) {
	raw, err := s.git.run(ctx, append([]string{"diff-index", "-z", "--raw", noSubmoduleStatus, base, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	unmerged, err := s.git.run(ctx, append([]string{"ls-files", "-z", "--unmerged", "--"}, paths...)...)
	conflicts := map[string]bool{}
	for _, entry := range fields(unmerged) {
		_, path, _ := strings.Cut(entry, "\t")
		conflicts[path] = true
	}
	for _, d := range parseDifferences(raw) {
		changes = append(changes, change{path: d.path, old: d.old, new: d.new, conflict: conflicts[d.path]})
	}
	return changes, err
}

// withUntracked adds the least deep first, so that a cut list loses a folder of packages before it loses the work.
func withUntracked(changes []change, untracked []string) []change {
	at := map[string]int{}
	for i, c := range changes {
		at[c.path] = i
	}
	slices.SortStableFunc(untracked, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	for _, entry := range untracked {
		path, nested := strings.CutSuffix(entry, "/")
		c := change{path: path, new: side{mode: modePlain}, untracked: true}
		if nested {
			c.skipped = "a repository of its own"
		}
		if i, ok := at[path]; ok { // it was taken out of the index only
			c.old = changes[i].old
			changes[i] = c
		} else {
			changes = append(changes, c)
		}
	}
	return changes
}

// withoutExcluded also drops any path that leads out of the folder, as one in a forged index may.
func (s *shadow) withoutExcluded(changes []change) []change {
	excluded := map[string]bool{}
	return slices.DeleteFunc(changes, func(c change) bool {
		dir := filepath.Join(s.repo.top, c.path)
		if c.old.mode != modeSubmodule && c.new.mode != modeSubmodule && c.skipped == "" { // those are folders themselves
			dir = filepath.Dir(dir)
		}
		if _, known := excluded[dir]; !known {
			excluded[dir] = s.repo.excludes(dir)
		}
		return excluded[dir] || !filepath.IsLocal(c.path)
	})
}

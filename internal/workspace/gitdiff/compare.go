package gitdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whowaits/internal/session"
)

// count returns the files of those changes that are real, with their numbers of lines, and renamed ones paired.
func (s *shadow) count(ctx context.Context, changes []change) (files []session.ChangedFile, err error) {
	var compared []change
	room := int64(maxCompared)
	for _, c := range changes {
		if c.skipped == "" && c.size > room {
			c.skipped = fmt.Sprintf("lines not counted: the list compares at most %d MiB", maxCompared>>20)
		}
		if c.skipped == "" {
			compared, room = append(compared, c), room-c.size
		} else {
			files = append(files, c.file(difference{old: c.old, new: c.new}))
		}
	}
	if len(compared) == 0 {
		return files, nil
	}
	if err := s.stage(ctx, compared); err != nil {
		return nil, err
	}
	out, err := s.diff(ctx, maxListing, "-z", "--raw", "--numstat")
	differences := map[string]difference{}
	for _, d := range parseDifferences(out) {
		differences[d.path] = d
	}
	for _, c := range compared {
		if d, differs := differences[c.path]; differs {
			files = append(files, c.file(d))
		} else if c.conflict {
			files = append(files, c.file(difference{old: c.old, new: c.new}))
		}
	}
	return files, err
}

// hunks returns those of the one file that was counted last.
func (s *shadow) hunks(ctx context.Context) (hunks []session.Hunk, cut bool, err error) {
	patch, err := s.diff(ctx, 2*session.MaxDiffBytes, "--patch")
	if errors.Is(err, errTooMuch) {
		return parsePatch(patch[:strings.LastIndexByte(patch, '\n')+1]), true, nil
	}
	return parsePatch(patch), false, err
}

// staged runs git on the index that stage makes.
func (s *shadow) staged() git { return s.git.with("GIT_INDEX_FILE=" + s.path("staged")) }

// stage makes a tree of the changes' old sides and an index of their new sides. A diff of the two then
// reads no other file than these, takes no path as an argument, and treats untracked files like the rest.
func (s *shadow) stage(ctx context.Context, changes []change) error {
	var before, after, stored strings.Builder
	for _, c := range changes {
		if c.old.exists() {
			fmt.Fprintf(&before, "%s %s\t%s\x00", c.old.mode, c.old.id, c.path)
		}
		if c.new.exists() {
			// An entry has no size or time, so git reads the file. The old content tells it whether to keep CRLF.
			fmt.Fprintf(&after, "%s %s\t%s\x00", c.new.mode, cmp.Or(c.new.id, c.old.id, s.repo.anyID()), c.path)
		}
		if c.new.id != "" {
			stored.WriteString(c.path + "\x00")
		}
	}
	err := s.newIndex(ctx, before.String())
	if err != nil {
		return err
	}
	// If git saw that the repository has this tree already, it would touch the file that holds it.
	s.tree, err = s.staged().with("GIT_ALTERNATE_OBJECT_DIRECTORIES=").line(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return err
	}
	if err := s.newIndex(ctx, after.String()); err != nil || stored.Len() == 0 {
		return err
	}
	_, err = s.staged().fed(stored.String()).run(ctx, "update-index", "--assume-unchanged", "-z", "--stdin")
	return err
}

func (s *shadow) newIndex(ctx context.Context, entries string) error {
	if err := os.RemoveAll(s.path("staged")); err != nil {
		return err
	}
	_, err := s.staged().fed(entries).run(ctx, "update-index", "-z", "--index-info")
	return err
}

func (s *shadow) diff(ctx context.Context, limit int, format ...string) (string, error) {
	g := s.staged()
	g.limit = limit
	return g.run(ctx, slices.Concat([]string{"diff", "--find-renames", "-l1000", noSubmoduleStatus}, format, []string{s.tree, "--"})...)
}

// file describes c, given what git found.
func (c change) file(d difference) session.ChangedFile {
	f := session.ChangedFile{
		Path: session.Clean(c.path), OldPath: session.Clean(d.oldPath), Status: session.FileModified,
		Added: d.added, Removed: d.removed, Binary: d.binary, Folded: c.generated || c.skipped != "",
		Version: strconv.FormatUint(xxhash.Sum64String(fmt.Sprint(d.old, c.new, c.written.UnixNano())), 36),
	}
	switch {
	case d.oldPath != "":
		f.Status = session.FileRenamed
	case !d.new.exists():
		f.Status = session.FileDeleted
	case !d.old.exists():
		f.Status = session.FileAdded
	}
	notes := []string{"", modeNote(d.old.mode, d.new.mode), c.skipped}
	if c.conflict {
		notes[0] = "conflict, not resolved"
	}
	f.Note = strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
	return f
}

var kinds = map[string]string{modePlain: "file", modeExecutable: "executable file", modeLink: "symbolic link", modeSubmodule: "submodule"}

func modeNote(before, after string) string {
	switch mode := cmp.Or(after, before); {
	case before != "" && before != mode:
		return kinds[before] + " became " + kinds[after]
	case mode == modeLink || mode == modeSubmodule:
		return kinds[mode]
	}
	return ""
}

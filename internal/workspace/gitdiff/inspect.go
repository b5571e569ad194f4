package gitdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"whowaits/internal/session"
)

// inspect finds out which changes can be compared, without reading their contents.
func (s *shadow) inspect(ctx context.Context, base string, changes []change) ([]change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	folder, err := os.OpenRoot(s.repo.top)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := s.readAttributes(ctx, changes); err != nil {
		return nil, err
	}
	changes, err = s.settleFiltered(ctx, base, folder, changes)
	if err != nil {
		return nil, err
	}
	sizes, err := s.blobSizes(ctx, changes)
	if err != nil {
		return nil, err
	}
	for i := range changes {
		c := &changes[i]
		c.measure(c.old, folder, sizes)
		c.measure(c.new, folder, sizes)
		if c.filter != "" && c.old.exists() && c.new.inFolder() {
			c.skipped = fmt.Sprintf("not compared, and perhaps only touched: that would run the filter %q", session.Cut(c.filter, session.TitleLength))
		}
	}
	return changes, nil
}

// measure adds one of c's sides to its size, and skips c if that side is unfit to be read.
func (c *change) measure(s side, folder *os.Root, blobSizes map[string]int64) {
	if !s.exists() || s.mode == modeSubmodule || c.skipped != "" {
		return
	}
	size, present := blobSizes[s.id]
	obstacle := ""
	if s.inFolder() {
		size, c.written, obstacle = look(folder, c.path)
	} else if !present {
		obstacle = "this clone lacks its content, and whowaits fetches nothing"
	}
	if size > maxFile {
		obstacle = fmt.Sprintf("larger than %d MiB", maxFile>>20)
	}
	if obstacle != "" {
		c.skipped = "not compared: " + obstacle
	}
	c.size += size
}

// look returns the size and time of a file that git can read, or else why it cannot.
func look(folder *os.Root, path string) (size int64, written time.Time, obstacle string) {
	info, err := folder.Lstat(path)
	if err == nil && info.Mode().IsRegular() {
		err = tryOpen(folder, path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist): // it has just been deleted
	case err != nil:
		obstacle = "it cannot be read"
	case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		obstacle = "it is a pipe, a socket or a device"
	default:
		size, written = info.Size(), info.ModTime()
	}
	return size, written, obstacle
}

func tryOpen(folder *os.Root, path string) error {
	file, err := folder.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// blobSizes leaves out the objects that the repository lacks.
func (s *shadow) blobSizes(ctx context.Context, changes []change) (map[string]int64, error) {
	var ids strings.Builder
	for _, c := range changes {
		for _, id := range []string{c.old.id, c.new.id} {
			if id != "" {
				ids.WriteString(id + "\n")
			}
		}
	}
	out, err := s.git.fed(ids.String()).run(ctx, "cat-file", "--batch-check")
	sizes := map[string]int64{}
	for line := range strings.Lines(out) {
		if id, size, found := strings.Cut(strings.TrimSpace(line), " blob "); found {
			sizes[id], _ = strconv.ParseInt(size, 10, 64)
		}
	}
	return sizes, err
}

func (s *shadow) readAttributes(ctx context.Context, changes []change) error {
	var paths strings.Builder
	for _, c := range changes {
		paths.WriteString(c.path + "\x00")
	}
	out, err := s.git.fed(paths.String()).run(ctx, "check-attr", "-z", "--stdin", "filter", "linguist-generated")
	// Each path has a line for each attribute, of three fields: the path, the name and the value.
	values := strings.Split(out, "\x00")
	for i := range min(len(changes), len(values)/6) {
		filter, generated := values[6*i+2], values[6*i+5]
		changes[i].generated = generated == "set" || generated == "true"
		if s.repo.cleans(filter) {
			changes[i].filter = filter
		}
	}
	return err
}

// settleFiltered takes the index's word for filtered files that have not been written since it was. Git doubts
// a file from the same second as the index, as a checkout's are, and only the filter could clear it.
func (s *shadow) settleFiltered(ctx context.Context, base string, folder *os.Root, changes []change) ([]change, error) {
	var doubted []*change
	for i, c := range changes {
		if c.filter == "" || !c.new.inFolder() || c.untracked {
			continue
		}
		if info, err := folder.Lstat(c.path); err == nil && !info.ModTime().After(s.indexed) {
			doubted = append(doubted, &changes[i])
		}
	}
	if len(doubted) == 0 {
		return changes, nil
	}
	if err := os.Chtimes(s.path("index"), time.Time{}, s.indexed.Add(2*time.Second)); err != nil {
		return nil, err
	}
	trusting, err := s.tracked(ctx, base, nil)
	sides := map[string]side{}
	for _, c := range trusting {
		sides[c.path] = c.new
	}
	for _, c := range doubted {
		c.new = cmp.Or(sides[c.path], c.old)
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.old == c.new })
	return changes, errors.Join(err, os.Chtimes(s.path("index"), time.Time{}, s.indexed))
}

package recovery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/sys/datadir"
)

// Copied says what a backup holds.
type Copied struct {
	Sessions int
	// Damaged are the originals that were copied with a part missing, and LostOutputs counts
	// the tool results that are in none.
	Damaged     []string
	LostOutputs int
}

// Backup copies the history of a data folder, on which a daemon may be running, to a new folder.
// That appears whole, or not at all.
func Backup(ctx context.Context, dir datadir.Dir, folder string) (copied Copied, err error) {
	removeStrayDrafts(dir)
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return copied, fmt.Errorf("cannot make the backup's folder: %w", err)
	}
	if _, err := os.Lstat(folder); err == nil {
		return copied, fmt.Errorf("%s exists already; name a new folder", folder)
	}
	_, absent := dir.Daemon()
	if absent != nil { // a daemon has looked already
		if err := store.Inspect(dir.Database()); err != nil {
			return copied, err
		}
	}
	draft, discard := newDraft(dir, folder)
	defer discard()
	// A daemon may replace an original between the copying of the database and its own.
	for tries := 0; tries == 0 || tries < 3 && copied.LostOutputs > 0 && absent == nil; tries++ {
		if err := errors.Join(os.RemoveAll(draft), os.Mkdir(draft, 0o700)); err != nil {
			return copied, fmt.Errorf("cannot make the backup's folder: %w", err)
		}
		var c *historyCopy
		c, err = copyHistory(ctx, dir, datadir.Dir(draft), nil)
		if err != nil {
			return copied, err
		}
		copied = c.Copied
		if err := c.CloseAlone(ctx); err != nil {
			return copied, err
		}
	}
	if err := datadir.Seal(draft); err != nil {
		return copied, err
	}
	return copied, datadir.Move(draft, folder)
}

// historyCopy is a copy of a history, open and in today's format.
type historyCopy struct {
	*store.Store
	Copied
	forgotten     *store.Forgotten
	conversations []string
}

// copyHistory copies a history to an empty folder, less what is gone for good. If it is a
// backup's, destination is what its next data folder has forgotten.
func copyHistory(ctx context.Context, from, to datadir.Dir, destination *store.Forgotten) (c *historyCopy, err error) {
	// The record of deletions is copied first, so that the database, copied later, is at least as recent.
	for i, path := range from.SmallFiles() {
		data, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(to.SmallFiles()[i], data, 0o600)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	c = &historyCopy{}
	c.forgotten, err = store.OpenForgotten(to.Forgotten())
	if err == nil && destination != nil {
		err = c.forgotten.Add(destination)
	}
	if err != nil {
		return nil, err
	}
	c.Store, err = store.OpenCopy(ctx, from.Database(), to.Database(), c.forgotten, destination == nil)
	if err != nil {
		return nil, err
	}
	if err := c.copyOriginals(ctx, originals.In(string(from))); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// copyOriginals comes after the database is copied. Originals only grow, so they hold all the text that it refers to.
func (c *historyCopy) copyOriginals(ctx context.Context, from originals.Folder) error {
	doomed, err := c.Doomed(ctx)
	if err != nil {
		return err
	}
	gone := map[originals.Key]bool{}
	for _, id := range append(doomed, c.forgotten.Sessions()...) {
		gone[originals.KeyOf(id)] = true
	}
	c.Damaged, err = from.CopyTo(c.Originals(), func(key originals.Key) bool { return !gone[key] && ctx.Err() == nil })
	if err != nil {
		return err
	}
	contents, err := c.Contents(ctx)
	c.Sessions, c.conversations = contents.Sessions, contents.Conversations
	for i := 0; i < len(c.conversations) && err == nil; i++ {
		var lost int
		lost, err = c.LostQuotes(ctx, c.conversations[i])
		c.LostOutputs += lost
	}
	return errors.Join(err, ctx.Err())
}

package recovery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"whowaits/internal/history/ingest"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

// Restore merges a backup into a data folder, whose claim the caller holds. Each step only adds to
// what is there, or carries out a deletion, so one that is cut short can be run again. identify
// returns the folder's machine. The next daemon reads the conversations from the originals.
func Restore(ctx context.Context, backup, dir datadir.Dir, identify func() (session.Machine, error)) (copied Copied, err error) {
	forgotten, err := store.OpenForgotten(dir.Forgotten())
	if err != nil {
		return copied, err
	}
	var present *Archive
	if hadHistory(dir) { // it may know of deletions that are not written down yet
		present, err = openChecked(ctx, dir, identify)
		if err != nil {
			return copied, err
		}
		defer func() { err = errors.Join(err, present.History.Close()) }()
		forgotten = present.Forgotten
	}
	draft, err := dir.Draft()
	if err != nil {
		return copied, err
	}
	defer func() { _ = os.RemoveAll(string(draft)) }()
	c, err := copyHistory(ctx, backup, draft, forgotten)
	if err != nil {
		return copied, err
	}
	defer func() { _ = c.Close() }()
	if err := errors.Join(forgotten.Add(c.forgotten), mergeWorkspaces(draft, dir, present == nil)); err != nil {
		return copied, err
	}
	if present != nil {
		return c.Copied, c.mergeInto(ctx, present, draft)
	}
	if done, err := c.moveInto(ctx, dir, draft); done || err != nil {
		return c.Copied, err
	}
	present, err = openChecked(ctx, dir, identify)
	if err != nil {
		return copied, err
	}
	return c.Copied, errors.Join(c.mergeInto(ctx, present, draft), present.History.Close())
}

// openChecked opens a data folder's SQLite file, and rebuilds it if any part of it is damaged.
func openChecked(ctx context.Context, dir datadir.Dir, identify func() (session.Machine, error)) (*Archive, error) {
	machine, err := identify()
	if err != nil {
		return nil, err
	}
	a, err := New(dir, "", machine)
	if err != nil {
		return nil, err
	}
	if err := a.Open(ctx, func(ctx context.Context) error {
		if _, err := store.CheckArchive(ctx, dir.Database()); store.IsDamage(err) {
			return err
		}
		return a.History.Connect(ctx, nil)
	}); err != nil {
		return nil, errors.Join(err, a.History.Close())
	}
	return a, nil
}

// moveInto makes c the history of a folder that has none. It stops short of the database if the
// folder has other originals of its sessions, whose numbers that database would quote.
func (c *historyCopy) moveInto(ctx context.Context, dir, draft datadir.Dir) (done bool, err error) {
	if exists(draft.MachineFile()) && !exists(dir.Spool()) { // a shared database knows the folder by its own id
		if err := errors.Join(datadir.Seal(draft.MachineFile()), datadir.Move(draft.MachineFile(), dir.MachineFile())); err != nil {
			return false, err
		}
	}
	kept := originals.In(string(dir))
	if fits, err := kept.HasRoomFor(c.Originals()); !fits || err != nil || exists(draft.MachineFile()) {
		return false, err
	}
	if err := errors.Join(c.BeginAnew(ctx), c.CloseAlone(ctx), datadir.Seal(string(draft))); err != nil {
		return false, err
	}
	if err := kept.Absorb(c.Originals()); err != nil {
		return false, err
	}
	return true, datadir.Move(draft.Database(), dir.Database())
}

func (c *historyCopy) mergeInto(ctx context.Context, present *Archive, draft datadir.Dir) error {
	history := present.History
	if err := history.Reconcile(ctx); err != nil {
		return err
	}
	for _, id := range c.conversations {
		if err := ingest.KeepStored(ctx, c.Store, history, id); err != nil {
			return fmt.Errorf("session %s: %w", id, err)
		}
	}
	// The rows come before the originals, or a daemon would number their messages afresh.
	if err := errors.Join(c.LeaveHiddenToOriginals(ctx), history.Merge(ctx, c.Store)); err != nil {
		return err
	}
	if err := errors.Join(c.Close(), datadir.Seal(string(draft))); err != nil {
		return err
	}
	if err := history.Originals().Absorb(c.Originals()); err != nil {
		return err
	}
	return history.SaveSnapshot(ctx, present.Dir.Snapshot())
}

// mergeWorkspaces adds those that only a backup lists. Unless trusting, they come untrusted,
// since the user may have removed them on purpose. A list that cannot be read is left as it is.
func mergeWorkspaces(backup, dir datadir.Dir, trusting bool) error {
	type entry struct {
		session.Folder
		Worktree json.RawMessage `json:"worktree,omitempty"`
	}
	var lists [2][]entry
	for i, path := range []string{dir.Workspaces(), backup.Workspaces()} {
		if data, err := os.ReadFile(path); exists(path) && (err != nil || json.Unmarshal(data, &lists[i]) != nil) {
			return err
		}
	}
	merged := lists[0]
	for _, theirs := range lists[1] {
		if !slices.ContainsFunc(merged, func(ours entry) bool { return ours.Dir == theirs.Dir }) {
			theirs.Trusted = theirs.Trusted && trusting
			merged = append(merged, theirs)
		}
	}
	if len(merged) == len(lists[0]) {
		return nil
	}
	data, err := json.Marshal(merged)
	if err == nil {
		err = errors.Join(os.WriteFile(backup.Workspaces(), data, 0o600), datadir.Seal(backup.Workspaces()))
	}
	if err != nil {
		return err
	}
	return datadir.Move(backup.Workspaces(), dir.Workspaces())
}

package takeout

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"whowaits/internal/session"
)

// PutBack adds the files of a session's Plan to its agent's folder, and returns their paths.
// It does nothing for a session that needs none, and refuses one that is Lost.
func (o *Takeout) PutBack(ctx context.Context, id string) ([]string, error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	plan, err := o.Plan(ctx, id)
	if err != nil {
		return nil, err
	}
	if plan.State == Lost {
		return nil, session.Refuse(session.Conflict, "not_resumable", "%s", plan.Reason)
	}
	for _, f := range plan.files {
		if err := f.create(); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				err = failure.Err
			}
			return nil, session.Refuse(session.Conflict, "put_back_failed", "cannot write %s: %v", f.path(), err)
		}
	}
	if len(plan.files) > 0 {
		slog.Info("put a transcript back", "session", id, "files", len(plan.files))
	}
	return plan.Paths(), nil
}

// create makes f appear whole, unless its name is taken. It follows no link out of f's root.
// The file is dated now, or an agent that cleans up by age would delete it again.
func (f *file) create() error {
	if err := os.MkdirAll(f.root, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return err
	}
	defer root.Close()
	name := filepath.FromSlash(f.name)
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	draftName := filepath.Join(filepath.Dir(name), ".whowaits-draft")
	_ = root.Remove(draftName) // a crash may have left one
	draft, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(draftName) }()
	if err := cmp.Or(f.write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link replaces nothing.
	if err := root.Link(draftName, name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Resumable refuses a session of which its agent, if we hosted it, would remember nothing.
func (o *Takeout) Resumable(ctx context.Context, id string) error {
	plan, err := o.Plan(ctx, id)
	if err != nil {
		return err
	}
	if plan.Environ != nil {
		return session.Refuse(session.Conflict, "not_resumable",
			`this session is from a further folder of its agent, and hosted agents use their own; "whowaits resume" goes on with it`).With("sessionId", id)
	}
	return plan.Refusal(id)
}

// Refusal returns why the session cannot be resumed as it is, or nil.
func (p *Plan) Refusal(id string) error {
	switch p.State {
	case Restorable:
		return session.Refuse(session.Conflict, "not_resumable", `%s; "whowaits resume --put-back" or the dashboard can put it back`, p.Reason).With("sessionId", id)
	case Lost:
		return session.Refuse(session.Conflict, "not_resumable", "%s", p.Reason).With("sessionId", id)
	default:
		return nil
	}
}

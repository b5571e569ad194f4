// Package takeout turns originals back into agents' files: for an export, or in the
// agent's own folder, so that it can resume a session that it has deleted.
//
// It only reads the originals. In an agent's folder it only adds files, each whole,
// and never where one exists.
package takeout

import (
	"context"
	"io"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// Options is what a Takeout works with.
type Options struct {
	Store     *store.Store
	Originals originals.Folder
	Agents    []agent.Agent
	MachineID string
	// CatchUp returns once a session's originals hold all that its transcript does.
	CatchUp func(ctx context.Context, sessionID string)
}

// Takeout is safe for concurrent use.
type Takeout struct {
	Options
	writing sync.Mutex // held while files are put back
}

// New returns a Takeout.
func New(o Options) *Takeout { return &Takeout{Options: o} }

// file is something that can be written out.
type file struct {
	root     string // where its agent keeps such files today; empty if nowhere
	name     string // slash-separated, below root
	modified session.Time
	write    func(io.Writer) error
}

func (f *file) path() string { return filepath.Join(f.root, filepath.FromSlash(f.name)) }

func fileOf(t *ingest.Transcript) file {
	f := file{name: t.Name, modified: t.Modified, write: t.Write}
	if t.Log != nil {
		f.root = t.Log.Root
	}
	return f
}

// current returns a session once what its agent has written, or deleted, is known.
func (o *Takeout) current(ctx context.Context, id string) (session.Session, error) {
	const catchUpTime = 5 * time.Second
	limited, cancel := context.WithTimeout(ctx, catchUpTime)
	defer cancel()
	o.CatchUp(limited, id)
	record, err := o.Store.Record(ctx, id)
	return record.Session, err
}

// sessionCopy is what is kept of one session.
type sessionCopy struct {
	kept *originals.Session
	// transcripts are the agent's, oldest first.
	transcripts []*ingest.Transcript
	// own, unless nil, holds the messages that no transcript does.
	own *ingest.Transcript
}

func (o *Takeout) sessionCopy(id string) (h sessionCopy, err error) {
	if h.kept, err = o.Originals.Session(id); err != nil {
		return h, err
	}
	for _, t := range ingest.Transcripts(h.kept, o.Agents) {
		if t.Kind == originals.Messages {
			h.own = t
		} else {
			h.transcripts = append(h.transcripts, t)
		}
	}
	if len(h.transcripts) < 2 {
		return h, nil
	}
	// A file's own date is a better guide than when it was last changed.
	begun := map[*ingest.Transcript]session.Time{}
	for _, t := range h.transcripts {
		if t.Log == nil {
			return h, nil
		}
		_, begun[t], err = t.FirstLine()
		if begun[t] == 0 {
			return h, err
		}
	}
	slices.SortStableFunc(h.transcripts, func(a, b *ingest.Transcript) int { return int(begun[a].Sub(begun[b]).Milliseconds()) })
	return h, nil
}

// attachments returns the files that h's transcript refers to.
func (h *sessionCopy) attachments() (files []file, err error) {
	i := slices.IndexFunc(h.transcripts, func(t *ingest.Transcript) bool { return t.Log != nil && t.Log.Spills != nil })
	if i < 0 {
		return nil, nil
	}
	owner := h.transcripts[i]
	all, err := h.kept.Attachments()
	for _, a := range all {
		if !isPlain(a.Name) || a.Name != path.Base(a.Name) {
			continue
		}
		files = append(files, file{owner.Log.Root, path.Join(owner.Log.Spills(owner.Name), a.Name), a.Begun, func(w io.Writer) error {
			content, err := h.kept.Attached(a.Name)
			if err == nil {
				_, err = w.Write(content)
			}
			return err
		}})
	}
	return files, err
}

package ingest

import (
	"context"
	"io"
	"slices"
	"time"

	"whowaits/internal/session"
)

// Live status learns of a turn's end from the store's commits. While the store is slow or
// away it must not wait for those, so the transcripts of running sessions are then parsed in
// memory too. Nothing of that reaches the history, which goes on from its own cursors.
const (
	slowAfter    = 100 * time.Millisecond // without a look at the running sessions
	glimpseEvery = 25 * time.Millisecond
	glimpseFor   = 10 * time.Second // after which what was parsed in memory is let go
)

// glimpse is one transcript, as far as it has been parsed in memory.
type glimpse struct {
	record  session.Record
	parsing *parsing
	at      readPosition
	reader  []byte // of a session in a database
	begun   bool
}

// await runs a call of the store, and feeds live status for as long as that is slow.
// The call runs on another goroutine, and must not touch the index.
func (ix *Index) await(ctx context.Context, call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	for {
		slow := time.NewTimer(max(slowAfter-time.Since(ix.looked), glimpseEvery-time.Since(ix.glimpsed), 0))
		select {
		case err := <-done:
			slow.Stop()
			return err
		case <-slow.C:
		}
		ix.lookInRound(ctx)
		ix.glimpseAll(ctx)
	}
}

// lookInRound is lookAround for a round that is under way. That may hold any file, so none may leave the tree.
func (ix *Index) lookInRound(ctx context.Context) {
	ix.tree.frozen = true
	ix.lookAround(ctx)
	ix.tree.frozen = false
}

// glimpseAll tells the listener what the changed transcripts of running sessions say.
func (ix *Index) glimpseAll(ctx context.Context) {
	defer func() { ix.glimpsed = time.Now() }()
	connected := ix.listener.Connected()
	if len(connected) == 0 {
		return
	}
	var records []session.Record
	for _, f := range slices.Concat(ix.inRound, ix.tree.queue.files[urgent]) {
		if f.log == nil || !f.counts() {
			continue
		}
		g := ix.glimpses[f]
		if g == nil {
			g = &glimpse{}
			ix.glimpses[f] = g
		}
		wanted := func() bool { return connected[g.record.ID] || connected[g.record.ParentID] }
		if g.begun && !wanted() {
			continue
		}
		had := g.record.Messages
		more := g.readOn(ctx, f)
		for more && wanted() {
			more = g.readOn(ctx, f)
		}
		if r := &g.record; r.Messages > had && wanted() && !ix.store.Excludes(r.Directory) && !ix.store.WasDeleted(r.ID) {
			records = append(records, *r)
		}
	}
	if len(records) > 0 {
		ix.listener.Glimpsed(records)
	}
}

// readOn parses a little more of f, and reports whether more is left. A fault is left for a round to find.
func (g *glimpse) readOn(ctx context.Context, f *file) (more bool) {
	const budget = 256 << 10
	if f.database != nil {
		got, err := readRowsFrom(ctx, f, g.reader, budget)
		if err != nil || got.Restart {
			*g = glimpse{}
			return false
		}
		g.record.ID, g.reader, g.begun = f.stream, got.reader, true
		g.record.Apply(&got.batch, session.Now())
		return got.More
	}
	src, err := openSource(f.path)
	if err != nil {
		return false
	}
	defer src.close()
	if src.stamp.Size < g.at.position {
		*g = glimpse{}
	}
	if g.parsing == nil {
		first, ok, _ := src.firstLine()
		if !ok || src.compressed() || f.isDocument() || f.log.Rewritten != nil {
			return false
		}
		g.record.ID = f.log.Identify(f.path, first)
		g.parsing = f.log.newParsing(f.path, g.record.ID)
	}
	p := g.parsing
	err = p.takeLines(io.NewSectionReader(src.file, g.at.position, src.stamp.Size-g.at.position), &g.at, g.at.position+budget)
	g.record.Apply(&p.batch, session.Now())
	p.batch, g.begun = session.Batch{Details: session.Details{Client: f.log.client.Name}}, g.record.Messages > 0 || g.begun
	return err == nil
}

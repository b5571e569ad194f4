package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// errOutOfOrder says that what was added to an original cannot simply follow what is stored.
var errOutOfOrder = errors.New("the session must be read again as a whole")

// takeIn writes an addition, and has r bring the store up to the session's originals. That
// costs as much as was added, unless they are no longer what was read with more at the end.
func (ix *Index) takeIn(ctx context.Context, r *reading, a *addition, budget int64) error {
	if ix.originalsOnly {
		return ix.keepOnly(r, a)
	}
	grown := a.to
	if r.cursor.Elsewhere || len(a.content) > 0 && ix.resumable(r) != a.to {
		if err := a.write(); err != nil {
			return err
		}
		a = &addition{more: a.more}
	}
	if err := ix.adopt(r); err != nil {
		return err
	}
	if current := ix.resumable(r); current != nil && current.Kind == originals.Lines {
		if err := ix.readOn(r, current, a, budget); !errors.Is(err, errOutOfOrder) {
			return err
		}
		if err := r.awaitWrite(); err != nil {
			return err
		}
	} else if err := a.write(); err != nil {
		return err
	}
	if a.more { // it is read once, when all of it is kept
		return nil
	}
	return ix.reread(ctx, r, grown, nil)
}

// keepOnly is takeIn for a disk that has no room for more than originals.
func (ix *Index) keepOnly(r *reading, a *addition) error {
	if err := a.write(); err != nil || a.to == nil {
		return err
	}
	p := r.file.log.newParsing(r.file.path, r.kept.ID)
	if p.log.Spills != nil {
		_ = p.takeLines(bytes.NewReader(a.content), &readPosition{}, int64(len(a.content)))
	}
	return p.fillSpills(r.kept, &a.to.Header)
}

// resumable returns the original in which r's cursor can go on, if there is one.
func (ix *Index) resumable(r *reading) *originals.Original {
	c, all := &r.cursor, r.kept.Originals
	if c.Path == "" && c.Stored == 0 && len(all) == 1 && ix.tree.client(all[0].Agent) != nil {
		return all[0]
	}
	b := bookmarkOf(c)
	current, _ := b.covers(r.kept)
	if current == nil || c.Elsewhere || b.Floor == noFloor || c.Messages != c.Stored || c.Version != ix.tree.parserVersion(current.Agent) {
		return nil
	}
	return current
}

// adopt makes another machine's cursor ours, if our one original has what that machine read, and more.
func (ix *Index) adopt(r *reading) error {
	c := &r.cursor
	if !c.Elsewhere || len(r.kept.Originals) != 1 || r.kept.Originals[0].Length <= c.Position {
		return nil
	}
	o, err := readsAlike(c, r.kept)
	if o != nil && err == nil && c.Version == ix.tree.parserVersion(o.Agent) && c.Messages == c.Stored {
		c.Elsewhere, c.Originals = false, bookmark{Read: []extent{extentOf(o)}, Current: o.Number}.encode()
	}
	return err
}

// readOn parses about budget bytes from the cursor on: of what the original has, and then of
// the addition, which is written meanwhile. Where it can, it leaves the parsing to r.parse.
func (ix *Index) readOn(r *reading, current *originals.Original, a *addition, budget int64) error {
	was, c, b := *current, r.cursor, bookmarkOf(&r.cursor)
	content := io.Reader(linesOf(a.content))
	var earlier *originals.Reader
	if c.Position < was.Length {
		var err error
		if earlier, err = current.Open(); err != nil {
			return err
		}
		defer earlier.Close()
		content = io.MultiReader(earlier.From(c.Position), content)
	}
	ix.writeMeanwhile(r, a)
	p := ix.newParsing(&was.Header)
	if p == nil || c.Path != "" && cbor.Unmarshal(c.Parser, p.parser) != nil {
		return errOutOfOrder
	}
	p.skipped = c.Skipped
	at, limit := readPosition{c.Position, c.Checksum, c.Skipping}, c.Position+max(budget, int64(len(a.content)))+1
	if earlier == nil && b.Floor == 0 { // nothing can be out of order, and all of it will be read
		r.done, r.parsed = true, true
		r.parse = func(r *reading) error {
			if err := p.takeOn(content, a, &at, limit, was.Number, 0); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			return ix.conclude(r, p, was, a, at)
		}
		return nil
	}
	err := p.takeOn(content, a, &at, limit, was.Number, b.Floor)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case earlier != nil && earlier.Lost:
		return errOutOfOrder
	}
	r.done, r.parsed, r.bytes = err != nil, err != nil, max(r.bytes, at.position-c.Position)
	return ix.conclude(r, p, was, a, at)
}

// takeOn is eachRecord for the lines of an original, which must all be later than floor unless that is zero.
func (p *parsing) takeOn(content io.Reader, a *addition, at *readPosition, limit int64, original int, floor session.Time) error {
	// Most lines give one message. Growing the list by steps would copy each several times.
	p.batch.Messages = slices.Grow(p.batch.Messages, min(bytes.Count(a.content, []byte("\n")), 1024))
	return p.log.eachRecord(content, at, limit, func(line record) error {
		if floor != 0 {
			if id, date := p.log.keyOf(line.text); date <= floor && (date != 0 || id != "") {
				return errOutOfOrder
			}
		}
		p.take(line, original)
		return nil
	})
}

// conclude has r store what p has parsed, up to at, of an original as it was before an addition.
// It changes nothing but r and its session's attachments.
func (ix *Index) conclude(r *reading, p *parsing, was originals.Original, a *addition, at readPosition) (err error) {
	c, b := r.cursor, bookmarkOf(&r.cursor)
	if err := p.fillSpills(r.kept, &was.Header); err != nil {
		return err
	}
	r.divided, r.header = p.parts, &was.Header
	if p.skipped.Corrupt+p.skipped.Oversized > c.Skipped.Corrupt+c.Skipped.Oversized {
		slog.Warn("skipped lines of a transcript", "path", was.Source(), "corrupt", p.skipped.Corrupt, "too_large", p.skipped.Oversized)
	}
	if c.Parser, err = cbor.Marshal(p.parser); err != nil {
		return err
	}
	was.Length, b.Current = was.Length+int64(len(a.content)), was.Number
	b.note(extentOf(&was))
	c.Position, c.Checksum, c.Skipping, c.Skipped = at.position, at.checksum, at.skipping, p.skipped
	p.batch.Details.Directory = cmp.Or(p.batch.Details.Directory, was.Directory)
	if at.position == r.cursor.Position && c.Stored > 0 { // only a record can name another client than the log's
		p.batch.Details.Client = ""
	}
	r.update.Batch = p.result()
	ix.advance(r, c, b, &was.Header, c.Stored+len(p.batch.Messages))
	return nil
}

// advance has r store a cursor, for originals that hold so many messages. The header is that of the newest transcript.
func (ix *Index) advance(r *reading, c store.Cursor, b bookmark, h *originals.Header, messages int) {
	c.Path = cmp.Or(h.Source(), c.Path, string(ix.originals))
	c.Version, c.Originals, c.Messages = ix.tree.parserVersion(h.Agent), b.encode(), messages
	r.update.SessionID, r.update.Cursor = r.kept.ID, &c
	r.update.Kept = &store.Kept{Agent: h.Agent, Version: c.Version, Messages: messages}
}

// newParsing returns a parser for the transcript that an original was made of, or nil if its agent is not known.
func (ix *Index) newParsing(h *originals.Header) *parsing {
	l := ix.tree.logOf(h)
	if l == nil {
		return nil
	}
	p := l.newParsing(h.Source(), h.Session)
	p.quoting, p.strayed, p.parts = ix.store.Originals() == ix.originals, l.Root != h.Root, &parts{}
	return p
}

// writeMeanwhile writes an addition while the wave goes on.
func (ix *Index) writeMeanwhile(r *reading, a *addition) {
	if len(a.content) == 0 || a.to == nil {
		return
	}
	written := make(chan error, 1)
	r.written = written
	run := ix.runnerFor(r.file)
	go func() {
		var write func() error
		run(func() { write = a.to.Pack(a.content, a.edges) })
		ix.writers <- struct{}{}
		defer func() { <-ix.writers }()
		written <- write()
	}()
}

func (r *reading) awaitWrite() (err error) {
	if r.written != nil {
		err, r.written = <-r.written, nil
	}
	return err
}

package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const (
	edgeSize = 16 << 10
	// leastCopy is the least that is taken of a long file at once, so that its start says where it ran.
	leastCopy = 1 << 20
)

// addition is what a transcript has that its original lacks.
type addition struct {
	to      *originals.Original // nil if there is nothing to add
	content []byte
	edges   uint32
	more    bool // the transcript goes on after it
}

func (a *addition) write() error {
	if a.to == nil {
		return nil
	}
	return a.to.Append(a.content, a.edges)
}

// edges are the first and the last bytes of a file, by which an append is told from a rewrite.
type edges struct {
	head, tail []byte
	unknown    bool
}

// sumWith returns the sum of the edges once more is appended, or zero if they are unknown.
func (e edges) sumWith(more []byte) uint32 {
	if e.unknown {
		return 0
	}
	head := originals.Checksum(originals.Checksum(0, e.head), more[:min(len(more), edgeSize-len(e.head))])
	tail := e.tail[min(max(len(e.tail)+len(more)-edgeSize, 0), len(e.tail)):]
	return originals.Checksum(originals.Checksum(head, tail), more[max(len(more)-edgeSize, 0):])
}

// addFrom takes about budget bytes of what f has and no original of its session does. They
// continue an original, or else are the start of one that has yet to be begun.
func (ix *Index) addFrom(f *file, src *source, kept *originals.Session, budget int64) (a addition, err error) {
	if f.log.Rewritten != nil {
		return ix.addChanges(f, src, kept, budget)
	}
	var known edges
	var behind bool
	a.to, known, behind, err = continued(f, src, kept)
	if err != nil || a.to == nil && behind {
		return addition{}, err
	}
	if a.to == nil {
		known = edges{unknown: src.compressed()}
		if src.position != 0 {
			if err := src.rewind(); err != nil {
				return a, err
			}
		}
	}
	if f.isDocument() {
		budget = maxLine
	}
	a.content, a.more, err = src.take(max(budget, leastCopy), &ix.arena)
	if end := bytes.LastIndexByte(a.content, '\n'); a.more && end >= 0 && !src.compressed() && !f.isDocument() {
		a.content = a.content[:end+1] // the next part then needs nothing of this one
	}
	a.edges = known.sumWith(a.content)
	if a.to != nil {
		err = errors.Join(err, follow(a.to, f, len(a.content) > 0))
	}
	return a, err
}

// continued returns the original that is the start of f, and leaves src at its end. If there
// is none, it reports whether f is the start of one, as a copy that is being made is.
//
// After an ordinary append it checks only the edges. Any other change costs a check of every byte.
func continued(f *file, src *source, kept *originals.Session) (_ *originals.Original, known edges, behind bool, err error) {
	isOwn := func(o *originals.Original) bool { return o.Source() == session.Clean(f.path) }
	candidates := slices.DeleteFunc(slices.Clone(kept.Originals), func(o *originals.Original) bool { return o.Kind != f.kind() || o.Damaged })
	slices.Reverse(candidates)
	if i := slices.IndexFunc(candidates, isOwn); i > 0 {
		candidates[0], candidates[i] = candidates[i], candidates[0]
	}
	for i, o := range candidates {
		if i == 0 && isOwn(o) && src.position == o.Length && src.position > 0 { // it was parked there
			return o, edges{unknown: true}, false, nil
		}
		if isOwn(o) && o.Edges != 0 && src.stamp.Size > o.Length && src.stamp.Size != f.stored.Size && !f.isDocument() {
			known = src.edgesAt(o.Length)
			if known.sumWith(nil) == o.Edges {
				src.position = o.Length
				return o, known, false, nil
			}
			continue
		}
		if err := src.rewind(); err != nil {
			return nil, known, false, err
		}
		sum, n, readErr := originals.Sum(src, o.Length)
		if n == o.Length && sum == o.Checksum {
			return o, src.edgesAt(n), false, nil
		}
		if n < o.Length && !behind && (readErr == nil || errors.Is(readErr, io.ErrUnexpectedEOF)) {
			held, err := o.SumOf(n)
			if err != nil {
				return nil, known, false, err
			}
			behind = held == sum
		}
	}
	return nil, known, behind, nil
}

// follow has an original name f as its source, if f has taken over from the file that it names. Of
// two equal files, the one in the agent's own folder counts, whichever was found first.
func follow(o *originals.Original, f *file, grown bool) error {
	if o.Source() == session.Clean(f.path) {
		return nil
	}
	c := f.log.client
	isFirstOwn := f.stored == (store.Stamp{}) && c.Folder == "" && !slices.Contains(c.Locations(), o.Root)
	if _, err := os.Lstat(o.Source()); err == nil && !grown && !isFirstOwn {
		return nil
	}
	return o.Move(f.log.Root, f.log.nameOf(f.path))
}

// isDocument reports whether f is one JSON object, of which each version is copied whole.
func (f *file) isDocument() bool {
	return f.log.Rewritten == nil && strings.HasSuffix(strings.ToLower(f.path), ".json")
}

func (f *file) kind() originals.Kind {
	switch {
	case f.database != nil:
		return originals.Rows
	case f.isDocument():
		return originals.Document
	default:
		return originals.Lines
	}
}

// preview parses the start of a transcript until it has said where it ran or, with dated, all of that.
func (f *file) preview(start []byte, dated bool) *session.Batch {
	p := f.log.newParsing(f.path, f.stream)
	_, _ = f.log.allRecords(linesOf(start), f.kind(), func(r record) error { // memory cannot fail
		p.take(r, 0)
		if p.batch.Details.Directory != "" && !dated && !f.isDocument() {
			return io.EOF
		}
		return nil
	})
	return &p.batch
}

var errOwnerFirst = errors.New("the session that it is part of must be read first")

// begin adds an original for f, unless its session is to be kept out. Then r is what tells the store so.
// start is what f begins with or, if whole, all that it has.
func (ix *Index) begin(ctx context.Context, r *reading, start *session.Batch, whole bool) (*originals.Original, error) {
	f, details := r.file, start.Details
	if len(ix.store.Retention().Excluded) > 0 && !f.waited {
		f.waited = ix.tree.hasten(details.ParentID, f)
		if f.waited {
			return nil, errOwnerFirst
		}
	}
	refusal := store.Update{
		SessionID: f.stream, Mode: store.Refuse, Batch: session.Batch{Details: details, Last: start.Last},
		Whole: whole, Modified: f.modified, Connected: ix.listener.Connected()[f.stream],
	}
	admitted := ix.away && ix.surelyKept(&details)
	if !ix.away {
		if err := ix.ask(ctx, func() (err error) { admitted, err = ix.store.Admits(ctx, &refusal); return err }); err != nil {
			return nil, err
		}
	}
	if !admitted && ix.originalsOnly {
		return nil, errLater
	} else if !admitted {
		r.update = refusal
		return nil, nil
	}
	h := originals.Header{Kind: f.kind(), Agent: f.log.client.Name, Directory: details.Directory, Begun: session.Now(), Modified: f.modified}
	h.Root = f.log.Root
	if f.database != nil {
		h.Root = f.path
	} else {
		h.Name = f.log.nameOf(f.path)
	}
	r.update.First = len(r.kept.Originals) == 0
	return r.kept.Begin(h), nil
}

// surelyKept reports whether a running session would be stored, as far as can be told without the store.
func (ix *Index) surelyKept(d *session.Details) bool {
	if ix.store.Excludes(d.Directory) {
		return false
	}
	id := cmp.Or(d.ParentID, d.JoinedTo)
	if id == "" {
		return true
	}
	owner, err := ix.originals.Session(id)
	return err == nil && len(owner.Originals) > 0 && !ix.store.WasDeleted(id) && !ix.store.Excludes(owner.Originals[0].Directory)
}

// loadDocument returns all of src, if that is one JSON object. One that is caught half-written is not.
func loadDocument(src *source) (string, error) {
	if src.stamp.Size > maxLine {
		return "", fmt.Errorf("it is longer than %d MiB", maxLine>>20)
	}
	content, _, err := src.take(maxLine, &arena{})
	document := record{text: string(content)}.trimmed().text
	if err == nil && !agent.ValidObject(document) {
		err = errIncomplete
	}
	return document, errors.Join(err, src.rewind())
}

// split returns the records of a document.
func (l *log) split(document string) []record {
	document = (record{text: document}).trimmed().text
	if !agent.ValidObject(document) || l.Split == nil {
		return []record{{text: document, kind: corruptRecord}}
	}
	if agent.Crowded(document) { // so that it is left out as one
		return []record{{text: document}}
	}
	var records []record
	for _, text := range l.Split(document) {
		records = append(records, record{text: text})
	}
	return records
}

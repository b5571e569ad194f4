package ingest

import (
	"bufio"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// replayed is what an agent's parser makes of all that is kept of a session's transcripts.
type replayed struct {
	batch   session.Batch
	skipped store.Skipped
	newest  originals.Header // empty if there is no transcript
	// superseded are the originals that add nothing, and lost those in which damage was met.
	superseded, lost []*originals.Original
	parts            []string // as in a reading

	// From where the parser can go on:
	current *originals.Original
	end     readPosition
	parser  []byte
	floor   session.Time
}

// replay reads a session's transcripts from their originals. grown is the one that was added to last, if that is known.
func (ix *Index) replay(kept *originals.Session, grown *originals.Original) (out replayed, err error) {
	transcripts := slices.DeleteFunc(slices.Clone(kept.Originals), func(o *originals.Original) bool { return o.Kind == originals.Messages })
	if len(transcripts) == 0 {
		return out, nil
	}
	out.newest = transcripts[len(transcripts)-1].Header
	out.lost, err = withCopies(transcripts, func(copies []*copyRead) error {
		if out.newest.Kind == originals.Rows {
			return ix.replayRows(copies, &out)
		}
		return ix.replayLines(kept, copies, grown, &out)
	})
	return out, err
}

var errUnknownAgent = errors.New("its original is of an agent that this whowaits cannot read")

func (ix *Index) replayLines(kept *originals.Session, copies []*copyRead, grown *originals.Original, out *replayed) (err error) {
	p := ix.newParsing(&out.newest)
	if p == nil {
		return errUnknownAgent
	}
	take := func(r record, from *copyRead) {
		switch {
		case r.kind == corruptRecord && from != copies[len(copies)-1]: // the user can do nothing about it
		case from.Kind == originals.Lines:
			p.take(r, from.Number)
		default:
			p.take(r, 0)
		}
	}
	left := copies
	if len(copies) == 1 {
		err = copies[0].each(p.log, func(r record) { take(r, copies[0]) })
	} else {
		left, err = eachWoven(p.log, copies, take)
	}
	if err := errors.Join(err, p.fillSpills(kept, &out.newest)); err != nil {
		return err
	}
	if out.parts, err = ix.keepParts(p.parts, &out.newest); err != nil {
		return err
	}
	current := left[len(left)-1]
	if i := slices.IndexFunc(left, func(c *copyRead) bool { return c.original == grown }); i >= 0 {
		current = left[i]
	}
	for _, c := range slices.Backward(copies) {
		if p.batch.Details.Directory == "" {
			p.batch.Details.Directory = c.Directory
		}
		if !slices.Contains(left, c) {
			out.superseded = append(out.superseded, c.original)
		} else if c != current {
			out.floor = max(out.floor, 1)
			for i := range c.entries {
				out.floor = max(out.floor, c.entries[i].at)
			}
		}
	}
	if current.Kind == originals.Lines {
		out.current, out.end = current.original, current.end
	}
	out.batch, out.skipped = p.result(), p.skipped
	out.parser, err = cbor.Marshal(p.parser)
	return err
}

// eachWoven visits each record of some copies once, in order, and returns the copies that are needed for that.
func eachWoven(l *log, copies []*copyRead, visit func(record, *copyRead)) ([]*copyRead, error) {
	copies, err := needed(l, copies)
	if err != nil {
		return nil, err
	}
	for _, e := range weave(copies) {
		r, err := e.load()
		if err != nil {
			return nil, err
		}
		visit(r, e.from)
	}
	return copies, nil
}

func (ix *Index) replayRows(copies []*copyRead, out *replayed) (err error) {
	c := ix.tree.client(out.newest.Agent)
	if c == nil || len(c.Databases) == 0 {
		return errUnknownAgent
	}
	out.batch.Details.Client = c.Name
	got := c.Databases[0].Replay(func(yield func(string) bool) {
		for _, rows := range copies {
			if rows.Kind == originals.Rows {
				err = errors.Join(err, eachRow(rows.Reader, yield))
			}
		}
	}, &out.batch)
	out.skipped = store.Skipped{Corrupt: got.Corrupt, Oversized: got.Oversized, Unknown: out.batch.Unknown, Failed: got.Failed}
	out.current = copies[len(copies)-1].original
	out.end.position = out.current.Length
	return err
}

// eachRow visits the lines of an original that holds rows, each with its line break.
func eachRow(r *originals.Reader, visit func(string) bool) error {
	for lines := bufio.NewReader(r.From(0)); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || strings.TrimSpace(line) != "" && !visit(line) {
			return err
		}
	}
}

// noteDamage sees to it that nothing more is added to originals that have lost a part, and
// that their transcripts, if still there, are copied again.
func (ix *Index) noteDamage(lost []*originals.Original) error {
	for _, o := range lost {
		if o.Damaged {
			continue
		}
		slog.Error("a part of an original is damaged; check the disk", "path", o.Path())
		if err := o.MarkDamaged(); err != nil {
			return err
		}
		ix.recopy = append(ix.recopy, o.Session)
	}
	return nil
}

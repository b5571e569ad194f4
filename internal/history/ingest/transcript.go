package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// Transcript is one file of a session, as its originals give it. It needs no Index, and
// may be used on any goroutine.
type Transcript struct {
	// Header is that of its newest original. The name lacks any .zst, since the content is unpacked.
	originals.Header
	// Log is where its agent keeps such files today. It is nil for what never was an agent's file.
	Log *agent.Log

	log       *log
	originals []*originals.Original
}

// Transcripts returns the files of a session, oldest first. Originals of one file name are
// one file, whichever folder it was in, unless each is a whole document.
func Transcripts(kept *originals.Session, agents []agent.Agent) (all []*Transcript) {
	known := newTree(agents)
	for _, o := range kept.Originals {
		h := o.Header
		h.Name = Unpacked(h.Name)
		i := slices.IndexFunc(all, func(t *Transcript) bool {
			return t.Kind == h.Kind && h.Kind != originals.Document && (h.Kind != originals.Lines || path.Base(t.Name) == path.Base(h.Name))
		})
		if i < 0 {
			i, all = len(all), append(all, &Transcript{})
		}
		t := all[i]
		t.Header, t.originals = h, append(t.originals, o)
		if l := known.logOf(&h); l != nil && t.IsFile() {
			t.log, t.Log = l, &l.Log
		}
	}
	for _, t := range all {
		if t.isJournal() {
			t.Kind = originals.Document
		}
	}
	return all
}

// Unpacked returns the name that a compressed transcript has when it is not.
func Unpacked(name string) string {
	if strings.EqualFold(path.Ext(name), ".zst") {
		return name[:len(name)-len(".zst")]
	}
	return name
}

// IsFile reports whether t was a file of an agent's, and not rows or lines of our own.
func (t *Transcript) IsFile() bool { return t.Kind == originals.Lines || t.Kind == originals.Document }

// CameFrom reports whether t was read from one of a's folders or databases.
func (t *Transcript) CameFrom(a *agent.Agent) bool {
	return slices.ContainsFunc(a.Locations(), func(path string) bool { return t.Root == path || strings.HasPrefix(t.Root, path+sessionMark) })
}

// Length returns the size of t, or more if it is woven from several originals.
func (t *Transcript) Length() (n int64) {
	for _, o := range t.originals {
		n += o.Length
	}
	return n
}

// Damaged reports whether a part of t is known to be lost.
func (t *Transcript) Damaged() bool {
	return slices.ContainsFunc(t.originals, func(o *originals.Original) bool { return o.Damaged })
}

// Woven reports whether t is made of several originals, or of a journal.
func (t *Transcript) Woven() bool { return len(t.originals) > 1 || t.isJournal() }

// open lends readers of t's originals. Damage that was not known before is an error.
func (t *Transcript) open(use func([]*copyRead) error) error {
	lost, err := withCopies(t.originals, use)
	if i := slices.IndexFunc(lost, func(o *originals.Original) bool { return !o.Damaged }); i >= 0 && err == nil {
		return fmt.Errorf(`%s is damaged; "whowaits reindex" accepts the loss`, lost[i].Path())
	}
	return err
}

// Write writes t byte for byte if one original holds all its records, and else each record once.
func (t *Transcript) Write(w io.Writer) error { return WriteAll(w, []*Transcript{t}) }

// WriteAll writes transcripts as Write does, each from the start of a line.
func WriteAll(w io.Writer, all []*Transcript) error {
	lines := &lineWriter{to: w}
	for _, t := range all {
		if err := t.open(func(copies []*copyRead) error { return t.writeCopies(lines, copies) }); err != nil {
			return err
		}
	}
	return nil
}

func (t *Transcript) writeCopies(w *lineWriter, copies []*copyRead) (err error) {
	if t.isJournal() {
		return cmp.Or(w.endLine(), t.writeDocument(w, copies))
	}
	if len(copies) > 1 && t.log != nil {
		if copies, err = needed(t.log, copies); err != nil {
			return err
		}
		if len(copies) > 1 {
			return cmp.Or(w.endLine(), writeWoven(w, weave(copies)))
		}
	}
	for _, c := range copies {
		if err := w.endLine(); err != nil {
			return err
		}
		if _, err := io.Copy(w, c.From(0)); err != nil {
			return err
		}
	}
	return nil
}

// writeWoven leaves out what is left of torn records.
func writeWoven(w io.Writer, woven []entry) error {
	out := bufio.NewWriter(w) // it repeats its first error
	for i := range woven {
		var err error
		switch e := &woven[i]; e.kind {
		case wholeRecord:
			_, err = io.Copy(out, io.NewSectionReader(e.from, e.offset, int64(e.length)))
		case oversizedRecord:
			err = copyLine(out, bufio.NewReader(e.from.From(e.offset)))
		default:
			continue
		}
		if err := cmp.Or(err, out.WriteByte('\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// copyLine copies a line of any length, without its line break.
func copyLine(w io.Writer, from *bufio.Reader) error {
	for more := true; more; {
		part, isPrefix, err := from.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			_, err = w.Write(part)
		}
		if err != nil {
			return err
		}
		more = isPrefix
	}
	return nil
}

// lineWriter joins files so that each begins on a line of its own.
type lineWriter struct {
	to     io.Writer
	inLine bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	if len(p) > 0 {
		w.inLine = p[len(p)-1] != '\n'
	}
	return w.to.Write(p)
}

// endLine writes a line break, unless the last byte was one.
func (w *lineWriter) endLine() (err error) {
	if w.inLine {
		_, err = w.Write([]byte{'\n'})
	}
	return err
}

// FirstLine returns the first record of t, whose Log must be known, and its date if it has one.
func (t *Transcript) FirstLine() (line string, at session.Time, err error) {
	err = t.open(func(copies []*copyRead) error {
		if t.Kind == originals.Document {
			var document strings.Builder
			err := t.writeCopies(&lineWriter{to: &document}, copies)
			line = record{text: document.String()}.trimmed().text
			return err
		}
		_, err := t.log.allRecords(copies[0].From(0), t.Kind, func(r record) error { line = r.text; return io.EOF })
		return err
	})
	_, at = t.log.keyOf(line)
	return line, at, err
}

// Spoken counts the prompts and replies in t, which must have a Log or be in our own lines.
func (t *Transcript) Spoken() (n int, err error) {
	if t.Kind == originals.Messages {
		for _, o := range t.originals {
			if isHosted(o) { // the agent's transcript may be about to bring those turns
				continue
			}
			own, _, err := readOwn(o)
			if err != nil {
				return 0, err
			}
			n += spoken(own.Messages)
		}
		return n, nil
	}
	visit := t.counter(&n)
	err = t.open(func(copies []*copyRead) error {
		_, err := eachWoven(t.log, copies, func(r record, _ *copyRead) { visit(r) })
		return err
	})
	return n, err
}

// SpokenIn is Spoken for the agent's own copy of t.
func (t *Transcript) SpokenIn(name string) (n int, err error) {
	src, err := openSource(name)
	if err != nil {
		return 0, err
	}
	defer src.close()
	from, kind := io.Reader(src), t.Kind
	if t.isJournal() {
		var lines []byte
		lines, err = (&file{path: name, log: t.log}).asJournal(src)
		from, kind = bytes.NewReader(lines), originals.Lines
	} else if kind == originals.Document {
		_, err = loadDocument(src)
	}
	if err != nil {
		return 0, err
	}
	visit := t.counter(&n)
	_, err = t.log.allRecords(from, kind, func(r record) error { visit(r); return nil })
	return n, err
}

// counter returns a function that parses records, and keeps nothing but their count.
func (t *Transcript) counter(n *int) func(record) {
	p := t.log.newParsing(t.Source(), t.Session)
	return func(r record) {
		p.take(r, 0)
		*n += spoken(p.batch.Messages)
		p.batch = session.Batch{}
	}
}

func spoken(messages []session.Message) (n int) {
	for i := range messages {
		if kind := messages[i].Kind; kind == session.Prompt || kind == session.Reply {
			n++
		}
	}
	return n
}

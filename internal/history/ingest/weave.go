package ingest

import (
	"slices"
	"strconv"

	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// entry stands for one record of an original, whose text is read again when it is needed.
type entry struct {
	record
	length int
	id     uint64 // the same in every original that has the record, and unique in each
	sum    uint64 // of its text
	at     session.Time
	from   *copyRead
	// abridged says that an earlier original has a fuller text of the record, which counts.
	abridged bool
}

// copyRead is one original of a session that is being read as a whole.
type copyRead struct {
	*originals.Reader
	original *originals.Original
	entries  []entry
	end      readPosition // after its last complete line
}

// withCopies lends readers of some originals, and returns those in which damage was met.
func withCopies(all []*originals.Original, use func([]*copyRead) error) (lost []*originals.Original, err error) {
	var copies []*copyRead
	for _, o := range all {
		reader, err := o.Open()
		if err != nil {
			return nil, err
		}
		defer reader.Close()
		copies = append(copies, &copyRead{Reader: reader, original: o})
	}
	err = use(copies)
	for _, c := range copies {
		if c.Lost {
			lost = append(lost, c.original)
		}
	}
	return lost, err
}

// each visits the records of c.
func (c *copyRead) each(l *log, visit func(record)) (err error) {
	c.end, err = l.allRecords(c.From(0), c.Kind, func(r record) error { visit(r); return nil })
	return err
}

// list fills c's entries. A record that has neither id nor date, such as a title, may say
// the same as an earlier one and still be news, so it is also known by what it follows.
func (c *copyRead) list(l *log) error {
	met := map[uint64]int{}
	var before string
	return c.each(l, func(r record) {
		e := entry{record: r, length: len(r.text), sum: session.KeyOf(r.text), from: c}
		var id string
		if r.kind == wholeRecord {
			id, e.at = l.keyOf(r.text)
		}
		switch {
		case id != "":
			e.id, before = session.KeyOf("id", id), id
		case e.at != 0:
			e.id = session.KeyOf("dated", r.text)
		default:
			e.id = session.KeyOf("after", before, r.text)
		}
		met[e.id]++
		e.id = session.KeyOf(strconv.FormatUint(e.id, 36), strconv.Itoa(met[e.id]))
		before = string([]byte(before))
		if c.Kind == originals.Lines { // neither may hold on to the line
			e.text = ""
		}
		c.entries = append(c.entries, e)
	})
}

// load returns the record that e stands for.
func (e *entry) load() (record, error) {
	r := e.record
	if r.text != "" || r.kind != wholeRecord {
		return r, nil
	}
	text := make([]byte, e.length)
	_, err := e.from.ReadAt(text, e.offset)
	r.text = string(text)
	return r, err
}

// weave returns each record of some copies once, in order. Of one that several have, the
// last text counts that is not abridged.
func weave(copies []*copyRead) (woven []entry) {
	dates := func(entries []entry) []session.Time {
		all := make([]session.Time, len(entries))
		for i := range entries {
			all[i] = entries[i].at
		}
		return all
	}
	for _, c := range copies {
		old := woven
		woven = make([]entry, 0, max(len(old), len(c.entries)))
		partners := session.Partners(old, c.entries, func(e *entry) (uint64, bool) { return e.id, true })
		for _, pair := range session.Weave(partners, dates(old), dates(c.entries)) {
			if pair.New >= 0 && (pair.Old < 0 || !c.entries[pair.New].abridged) {
				woven = append(woven, c.entries[pair.New])
			} else {
				woven = append(woven, old[pair.Old])
			}
		}
	}
	return woven
}

// needed lists the entries of some copies, and leaves out each of which a later one holds every
// record, unless it has text that the later ones lack.
func needed(l *log, copies []*copyRead) (left []*copyRead, err error) {
	for _, c := range copies {
		if err := c.list(l); err != nil {
			return nil, err
		}
	}
	hasLostText, err := compareTexts(l, copies)
	if err != nil {
		return nil, err
	}
	var held []map[uint64]bool
	for _, c := range slices.Backward(copies) {
		if !hasLostText[c] && slices.ContainsFunc(held, func(ids map[uint64]bool) bool {
			return !slices.ContainsFunc(c.entries, func(e entry) bool { return !ids[e.id] })
		}) {
			continue
		}
		ids := make(map[uint64]bool, len(c.entries))
		for i := range c.entries {
			ids[c.entries[i].id] = true
		}
		held, left = append(held, ids), append(left, c)
	}
	slices.Reverse(left)
	return left, nil
}

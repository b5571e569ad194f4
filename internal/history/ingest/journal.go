package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// journal is what the original of an agent.Rewritten transcript holds, in digests.
// It is kept in memory while the transcript changes, and else read from the original.
type journal struct {
	length   int64 // of the original
	checksum uint32
	values   map[uint64]uint64 // by keyOfPart
	sidecars map[string]store.Stamp
	skip     listMark
}

// listMark is the end of an item in a document, up to which a journal has the list.
type listMark struct {
	offset int64
	tail   uint32 // of the bytes just before it, by which the same place is known again
}

func newJournal() *journal {
	return &journal{values: map[uint64]uint64{}, sidecars: map[string]store.Stamp{}}
}

func keyOfPart(part agent.Part, name string) uint64 {
	if part == agent.PartRevised {
		part = agent.PartItem
	}
	return session.KeyOf(string(part), name)
}

// journalOf returns what o holds.
func (ix *Index) journalOf(f *file, o *originals.Original) (*journal, error) {
	if j := ix.journals[f]; j != nil && j.length == o.Length && j.checksum == o.Checksum {
		return j, nil
	}
	j := newJournal()
	j.length, j.checksum = o.Length, o.Checksum
	_, err := withCopies([]*originals.Original{o}, func(copies []*copyRead) error {
		return copies[0].each(f.log, func(r record) {
			if r.kind == wholeRecord {
				c := agent.ReadChange(r.text)
				j.values[keyOfPart(c.Part, c.Name)] = xxhash.Sum64String(c.Value.Raw)
			}
		})
	})
	return j, err
}

// addChanges is addFrom for a transcript that is rewritten.
func (ix *Index) addChanges(f *file, src *source, kept *originals.Session, budget int64) (a addition, err error) {
	j := newJournal()
	for _, o := range kept.Originals {
		if o.Kind == originals.Lines && !o.Damaged {
			a.to = o
		}
	}
	if a.to != nil {
		if j, err = ix.journalOf(f, a.to); err != nil {
			return addition{}, err
		}
	}
	u := journalUpdate{journal: j, file: f, budget: max(budget, leastCopy)}
	err = u.read(src)
	// The agent empties the file before it writes, and may be doing that now.
	if now, failure := src.file.Stat(); src.stamp.Size == 0 || failure == nil && now.Size() != src.stamp.Size {
		err = nil
	}
	if a.to == nil && u.items == 0 { // nothing has been said yet
		return addition{}, err
	}
	a.content, a.more, a.edges = u.lines.Bytes(), u.more, originals.Complete
	if a.to != nil {
		if len(a.content) > 0 && a.to.Edges != originals.Complete { // a crash has left half a line
			a.content = append([]byte("\n"), a.content...)
		}
		err = errors.Join(err, follow(a.to, f, len(a.content) > 0))
	}
	j.length, j.checksum = j.length+int64(len(a.content)), originals.Checksum(j.checksum, a.content)
	if len(ix.journals) > recentLimit {
		clear(ix.journals)
	}
	delete(ix.journals, f)
	if a.more || f.isRecent() {
		ix.journals[f] = j
	}
	return a, err
}

// asJournal returns the lines that would begin the original of f.
func (f *file) asJournal(src *source) ([]byte, error) {
	u := journalUpdate{journal: newJournal(), file: f, budget: math.MaxInt64}
	err := u.read(src)
	return u.lines.Bytes(), err
}

// journalUpdate finds the lines that a journal lacks, and notes them in it.
type journalUpdate struct {
	*journal
	file    *file
	budget  int64
	lines   bytes.Buffer
	items   int  // that are among the lines
	more    bool // the budget ran out
	waiting []datedSidecar
}

// datedSidecar is a sidecar whose line waits for its place among the items.
type datedSidecar struct {
	name  string
	value []byte
	stamp store.Stamp
	at    session.Time
}

// read takes the sidecars and then the document. After a failure it still has what came before.
func (u *journalUpdate) read(src *source) error {
	u.readSidecars()
	u.addSidecars(0)
	format, d := u.file.log.Rewritten, newDocumentReader(src)
	if err := d.expect('{'); err != nil {
		return err
	}
	listed := false
	for d.More() {
		name, err := d.name()
		if err != nil {
			return err
		}
		if name == format.List && !listed {
			listed = true
			if err := u.readList(d); err != nil || u.more {
				return err
			}
			continue
		}
		value, err := d.value()
		if err != nil {
			return err
		}
		if !slices.Contains(format.Omit, name) {
			u.add(agent.PartMember, name, compacted(value))
		}
	}
	if err := d.expect('}'); err != nil || listed {
		return err
	}
	return fmt.Errorf("it has no list %q", format.List)
}

// readList reads only what follows the mark, if the bytes just before that are as they were.
func (u *journalUpdate) readList(d *documentReader) error {
	format := u.file.log.Rewritten
	if err := d.expect('['); err != nil {
		return err
	}
	u.add(agent.PartMember, format.List, []byte("[]"))
	tailAt := func(offset int64) uint32 { return originals.Checksum(0, d.src.edgesAt(offset).tail) }
	if u.skip.offset > 0 && u.skip.offset < d.src.stamp.Size && u.skip.tail == tailAt(u.skip.offset) {
		d.skipTo(u.skip.offset)
	} else {
		u.skip = listMark{}
	}
	defer func() { u.skip.tail = tailAt(u.skip.offset) }()
	// The mark stays one item behind, since it is the last that an agent may yet complete.
	for last := u.skip; d.More(); {
		if u.items > 0 && int64(u.lines.Len()) >= u.budget {
			u.more = true
			return nil
		}
		value, err := d.value()
		if err != nil {
			return err
		}
		u.skip, last = last, listMark{offset: d.offset()}
		value = compacted(value)
		id := session.Clean(gjson.GetBytes(value, format.ID).Str)
		if id == "" {
			id = "#" + strconv.FormatUint(xxhash.Sum64(value), 16)
		}
		if len(u.waiting) > 0 {
			u.addSidecars(u.dateOf(agent.PartItem, id, value))
		}
		if u.add(agent.PartItem, id, value) {
			u.items++
		}
	}
	if err := d.expect(']'); err != nil {
		return err
	}
	u.addSidecars(math.MaxInt64)
	return nil
}

// readSidecars passes over one that is missing or half written: its stamp changes again when it is whole.
func (u *journalUpdate) readSidecars() {
	for _, s := range u.file.log.Rewritten.Sidecars {
		path := s.Path(u.file.path)
		info, err := os.Stat(path)
		if err != nil || stampOf(info) == u.sidecars[s.Name] {
			continue
		}
		content, _ := agent.ReadFile(path, maxLine)
		if text := (record{text: string(content)}).trimmed().text; agent.ValidObject(text) {
			value := compacted([]byte(s.Keep(gjson.Parse(text))))
			u.waiting = append(u.waiting, datedSidecar{s.Name, value, stampOf(info), u.dateOf(agent.PartSidecar, s.Name, value)})
		}
	}
}

// addSidecars adds those that wait, up to a date.
func (u *journalUpdate) addSidecars(until session.Time) {
	var later []datedSidecar
	for _, s := range u.waiting {
		if s.at > until {
			later = append(later, s)
			continue
		}
		u.add(agent.PartSidecar, s.name, s.value)
		u.sidecars[s.name] = s.stamp
	}
	u.waiting = later
}

func (u *journalUpdate) dateOf(part agent.Part, name string, value []byte) session.Time {
	_, at := u.file.log.keyOf(string(journalLine(part, name, value)))
	return at
}

// add writes a line for a part, and reports true, unless the journal has it with this value.
func (u *journalUpdate) add(part agent.Part, name string, value []byte) bool {
	key, digest := keyOfPart(part, name), xxhash.Sum64(value)
	was, known := u.values[key]
	if known && was == digest || len(value) == 0 {
		return false
	}
	if known && part == agent.PartItem {
		part = agent.PartRevised
	}
	u.values[key] = digest
	u.lines.Write(journalLine(part, name, value))
	return true
}

func journalLine(part agent.Part, name string, value []byte) []byte {
	quoted, _ := json.Marshal(name) // a string cannot fail
	return fmt.Appendf(nil, `{"part":"%s","name":%s,"value":%s}`+"\n", part, quoted, value)
}

// compacted returns JSON on one line, or nothing if it is not valid.
func compacted(value []byte) []byte {
	var line bytes.Buffer
	_ = json.Compact(&line, value)
	return line.Bytes()
}

// sidecarPaths returns where the sidecars of f would lie.
func (f *file) sidecarPaths() (paths []string) {
	if f.log.Rewritten == nil {
		return nil
	}
	for _, s := range f.log.Rewritten.Sidecars {
		if path := s.Path(f.path); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// withSidecars returns a stamp of f that also differs whenever one of its sidecars may have changed.
func (f *file) withSidecars(stamp store.Stamp) store.Stamp {
	for _, path := range f.sidecarPaths() {
		if info, err := os.Stat(path); err == nil {
			own := stampOf(info)
			stamp.Changed += own.Changed + own.Size
		}
	}
	return stamp
}

// checkOwnerOf looks at the transcript in d, if there is one, whose sidecar lies at path.
func (t *tree) checkOwnerOf(path string, d *folder) {
	if d.log.Rewritten == nil {
		return
	}
	for _, f := range d.files {
		if slices.Contains(f.sidecarPaths(), path) {
			t.check(f)
		}
	}
}

package ingest

import (
	"io"
	"slices"
	"strconv"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// readFrom is how much of a transcript format 1 had read, which kept no originals. Its messages
// that today's parser does not give may be from records that are gone, or may be misreadings of
// records that are still there. They are written down with this, and those of the second sort are
// dropped whenever the records turn up. It is a stored format.
type readFrom struct {
	Length   int64  `json:"length"` // zero for rows
	Checksum uint32 `json:"crc32c"`
}

// readFromOf returns nil unless all that is stored was read with a cursor of format 1.
func readFromOf(c *store.Cursor, stored *store.Whole) *readFrom {
	if c.Path == "" || len(c.Originals) > 0 || stored.Provisional || stored.HostedBy != "" && stored.SourceMissing {
		return nil
	}
	return &readFrom{c.Position, c.Checksum}
}

// without returns those of format 1's messages whose records are in no original. If from is nil, that is all.
func (from *readFrom) without(messages []session.Message, kept *originals.Session) ([]session.Message, error) {
	if from == nil {
		return messages, nil
	}
	if o, err := readsAlike(&store.Cursor{Position: from.Length, Checksum: from.Checksum}, kept); o != nil || err != nil {
		return nil, err
	}
	dates, err := datesIn(kept)
	left := slices.DeleteFunc(messages, func(m session.Message) bool { return dates[m.At] })
	if len(dates) > 0 && !slices.ContainsFunc(left, func(m session.Message) bool { return !m.Kind.Hidden() }) {
		return nil, err
	}
	return left, err
}

// dateValue matches a JSON member whose value is Unix milliseconds, or an RFC 3339 time.
var dateValue = lazyregexp.New(`":\s*(?:(\d{13})\b|"(\d{4}-\d\d-\d\dT[^"]+)")`)

// datesIn returns the dates that a session's rows and documents bear. Those are rewritten as a
// session goes on, so only its date can tell that a message's record is among them.
func datesIn(kept *originals.Session) (map[session.Time]bool, error) {
	dates := map[session.Time]bool{}
	rewritten := slices.DeleteFunc(slices.Clone(kept.Originals), func(o *originals.Original) bool {
		return o.Kind != originals.Rows && o.Kind != originals.Document || o.Damaged
	})
	lost, err := withCopies(rewritten, func(copies []*copyRead) error {
		for _, c := range copies {
			content, err := io.ReadAll(c.From(0))
			if err != nil {
				return err
			}
			for _, match := range dateValue.FindAllSubmatch(content, -1) {
				ms, _ := strconv.ParseInt(string(match[1]), 10, 64) // it is digits, or else empty
				dates[max(session.Time(ms), session.ParseTime(string(match[2])))] = true
			}
		}
		return nil
	})
	if len(lost) > 0 || err != nil {
		return nil, err
	}
	delete(dates, 0)
	return dates, nil
}

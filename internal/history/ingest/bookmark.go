package ingest

import (
	"math"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// bookmark is what a cursor says of a session's originals. It is a stored format.
type bookmark struct {
	_    struct{} `cbor:",toarray"`
	Read []extent
	// Current is the number of the one that the cursor's position lies in, or zero.
	Current int
	// Floor is the latest date in the others. What is added to the current one after that
	// date is new, and follows all that is stored.
	Floor session.Time
}

// noFloor has every addition woven in with all the rest.
const noFloor = session.Time(math.MaxInt64)

// extent is how much of one original was read.
type extent struct {
	_       struct{} `cbor:",toarray"`
	Number  int
	Begun   session.Time
	Length  int64
	Damaged bool
}

func extentOf(o *originals.Original) extent {
	return extent{Number: o.Number, Begun: o.Begun, Length: o.Length, Damaged: o.Damaged}
}

// bookmarkOf returns an empty one for a cursor that has none.
func bookmarkOf(c *store.Cursor) (b bookmark) {
	if cbor.Unmarshal(c.Originals, &b) != nil {
		return bookmark{}
	}
	return b
}

func (b bookmark) encode() []byte {
	data, _ := cbor.Marshal(b) // it holds only numbers
	return data
}

func (e extent) in(kept *originals.Session) *originals.Original {
	i := slices.IndexFunc(kept.Originals, func(o *originals.Original) bool {
		return o.Number == e.Number && o.Begun == e.Begun && o.Length >= e.Length && o.Damaged == e.Damaged
	})
	if i < 0 {
		return nil
	}
	return kept.Originals[i]
}

// intact reports whether all that was read is still kept.
func (b bookmark) intact(kept *originals.Session) bool {
	return len(b.Read) > 0 && !slices.ContainsFunc(b.Read, func(e extent) bool { return e.in(kept) == nil })
}

// covers reports whether nothing else is kept, but for more of the current original, which it returns.
func (b bookmark) covers(kept *originals.Session) (current *originals.Original, ok bool) {
	if !b.intact(kept) || len(b.Read) != len(kept.Originals) {
		return nil, false
	}
	for _, e := range b.Read {
		if o := e.in(kept); e.Number == b.Current {
			current = o
		} else if o.Length != e.Length {
			return nil, false
		}
	}
	return current, true
}

// note records that an original has been read to a length.
func (b *bookmark) note(e extent) {
	b.Read = append(slices.DeleteFunc(b.Read, func(other extent) bool { return other.Number == e.Number }), e)
}

// readsAlike returns our original that begins with what a cursor has read of one file: another
// machine's cursor, or one from before there were originals.
func readsAlike(c *store.Cursor, kept *originals.Session) (*originals.Original, error) {
	if b := bookmarkOf(c); c.Position == 0 || len(b.Read) > 1 {
		return nil, nil
	}
	for _, o := range kept.Originals {
		if o.Kind == originals.Lines && o.Length >= c.Position && !o.Damaged {
			if sum, err := o.SumOf(c.Position); err != nil || sum == c.Checksum {
				return o, err
			}
		}
	}
	return nil, nil
}

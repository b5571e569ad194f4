package agent

import (
	"github.com/tidwall/gjson"
)

// Rewritten describes transcripts that are each one JSON object, which the agent writes
// anew whenever a list in it grows. Their original is a journal of what has changed, so
// a rewrite costs as much as it added. The parser and Log.Key are given the journal's
// lines, and Log.Identify the start of the document.
type Rewritten struct {
	// List names the member that holds the list, and ID the member by which each item is known.
	List, ID string
	// Omit names the members that are never kept.
	Omit     []string
	Sidecars []Sidecar
}

// Sidecar is a JSON file beside a transcript that tells more of its session.
type Sidecar struct {
	Name string // in the journal
	// Path returns the sidecar of a transcript, in the same folder, or "" if it can have none.
	Path func(transcript string) string
	// Keep returns the part of it that goes into the journal, as JSON. That must change seldom.
	// If Log.Key dates it, it goes before the first new item of a later date.
	Keep func(content gjson.Result) string
	// Restore makes the file again from that part. It is nil unless the agent needs the file to resume.
	Restore func(kept, transcript string) string
}

// Part is what a Change is about. The values are a stored format.
type Part string

// The parts.
const (
	PartMember  Part = "member"   // of the document; the list stands among those as an empty one
	PartItem    Part = "item"     // of the list
	PartRevised Part = "revision" // an earlier item, as it is now
	PartSidecar Part = "sidecar"
)

// Change is one line of a journal: the new value of one part.
type Change struct {
	Part  Part
	Name  string // for an item its id, or else # and a digest of it
	Value gjson.Result
}

// ReadChange reads a line of a journal.
func ReadChange(line string) (c Change) {
	Pick(gjson.Parse(line), "part", (*string)(&c.Part), "name", &c.Name, "value", &c.Value)
	return c
}

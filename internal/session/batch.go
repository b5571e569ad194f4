package session

import "cmp"

// Batch is what one stretch of a transcript adds to its session.
type Batch struct {
	Details  Details   `json:"Details"`
	Messages []Message `json:"Messages"`
	// First and Last date the stretch's conversation records.
	First Time `json:"First"`
	Last  Time `json:"Last"`
	// Anchors are keys that every copy of this history holds too. Sessions that
	// share one are a family, and are counted together.
	Anchors []uint64 `json:"Anchors"`
	// Names gives names to sessions by id. It comes from files that serve many.
	Names map[string]string `json:"Names"`
	// PID is the process that wrote the stretch, if it says.
	PID int `json:"PID"`
	// Unknown counts records of a type that the parser does not know.
	Unknown int `json:"Unknown"`
	// Limits are the newest readings of the plan's usage windows, and Context that of the context window.
	Limits  []Limit     `json:"Limits,omitempty"`
	Context ContextFill `json:"Context,omitzero"`
	// Spills are the messages of which the transcript holds only the start.
	Spills []Spill `json:"-"`
}

// Spill says that the whole text of a message lies in a file of its own.
type Spill struct {
	Message int    // its index in the batch
	Name    string // of the file, with no folder
}

// Add appends m with its text cleaned, and dates the batch by it.
func (b *Batch) Add(m Message) {
	m.Text, m.Input, m.Tool, m.CallID = Clean(m.Text), Clean(m.Input), Clean(m.Tool), Clean(m.CallID)
	m.Model, m.Origin = Clean(m.Model), Clean(m.Origin)
	m.Action.Clean()
	for i, option := range m.Options {
		m.Options[i] = Excerpt(option, TitleLength)
	}
	b.Messages = append(b.Messages, m)
	if m.Kind != Usage {
		b.Touch(m.At)
	}
}

// Touch dates the batch by a conversation record that gives no message.
func (b *Batch) Touch(at Time) {
	b.First = cmp.Or(b.First, at)
	b.Last = max(b.Last, at)
}

// Anchor adds key to the anchors, unless it is zero.
func (b *Batch) Anchor(key uint64) {
	if key != 0 {
		b.Anchors = append(b.Anchors, key)
	}
}

// Name records a name for a session.
func (b *Batch) Name(id, name string) {
	if b.Names == nil {
		b.Names = map[string]string{}
	}
	b.Names[Clean(id)] = Excerpt(name, TitleLength)
}

// clamp dates whatever claims to lie in the future at now, and reports whether
// anything did by more than clocks ordinarily differ.
func (b *Batch) clamp(now Time) bool {
	const tolerance = 60_000
	skewed := b.Last > now+tolerance
	b.First, b.Last = min(b.First, now), min(b.Last, now)
	for i := range b.Messages {
		b.Messages[i].At = min(b.Messages[i].At, now)
	}
	return skewed
}

// ClearedTitle is the Title of a Batch that takes away the one that the session had.
const ClearedTitle = " "

// Apply adds b, read at now, to r. It counts every message as r's own, which
// Settle corrects for a session that has a family.
func (r *Record) Apply(b *Batch, now Time) {
	r.ClockSkew = b.clamp(now) || r.ClockSkew
	r.Merge(b.Details.tidy())
	if b.Details.Title == ClearedTitle {
		r.Title = ""
	}
	r.ForkedFrom = cmp.Or(r.DeclaredFork, r.ForkedFrom)
	fill := cmp.Or(b.Context, r.Turn.Context)
	for i := range b.Messages {
		r.Count(&b.Messages[i])
	}
	r.Turn.followAll(b.Messages)
	r.Turn.Context = fill
	r.PID = cmp.Or(b.PID, r.PID)
	r.Messages += len(b.Messages)
	r.StartedAt = cmp.Or(r.StartedAt, b.First)
	r.LastSeen = max(r.LastSeen, b.Last)
	if r.LastSeen == 0 && r.Messages > 0 {
		r.LastSeen = now
	}
}

// Redescribe takes the details from a reading of the whole session. What that does not
// give stays, and so does the folder that we have hosted it in.
func (r *Record) Redescribe(read Details) {
	if r.HostedBy == "" && read.Directory != "" {
		r.Directory = ""
	}
	r.Merge(read.tidy())
}

// ForgetDetails drops what an earlier parser made of r's transcripts, for read to say it again.
// What we may know by other means stays: its client and folder, when we saw a turn end, and
// all that an agent tells its host.
func (r *Record) ForgetDetails(read *Batch) {
	r.ParentID, r.Helper = "", false
	if r.HostedBy != "" {
		return
	}
	r.Details = Details{Client: r.Client, Directory: r.Directory}
	if r.Messages == 0 {
		r.ForkedFrom = ""
	}
	if read.Last != 0 || r.Messages+len(read.Messages) == 0 { // or else it would be dated now
		r.LastSeen = r.Attention.Watermark
	}
}

func (d Details) tidy() Details {
	d.Title = Excerpt(d.Title, TitleLength)
	for _, field := range []*string{&d.Client, &d.ClientVersion, &d.Directory, &d.Branch, &d.Model, &d.ParentID, &d.DeclaredFork, &d.JoinedTo} {
		*field = Cut(Clean(*field), pathLength)
	}
	return d
}

// ForgetMessages drops what r learned from its messages, and keeps its details.
func (r *Record) ForgetMessages() {
	r.Tally, r.Turn, r.Spending = Tally{}, Turn{}, ""
	r.ForkedFrom, r.Messages, r.Inherited, r.StartedAt = r.DeclaredFork, 0, 0, 0
	r.ClockSkew, r.Provisional = false, false
}

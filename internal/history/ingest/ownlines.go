package ingest

import (
	"cmp"
	"encoding/json"
	"strconv"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// ownLine is a line of an original in our own form. It is a stored format. Times are Unix milliseconds.
type ownLine struct {
	Session *sessionLine `json:"session,omitempty"`
	Message *messageLine `json:"message,omitempty"`
}

type sessionLine struct {
	ID            string       `json:"id"`
	Client        string       `json:"client,omitempty"`
	ClientVersion string       `json:"client_version,omitempty"`
	Directory     string       `json:"directory,omitempty"`
	Branch        string       `json:"branch,omitempty"`
	Model         string       `json:"model,omitempty"`
	Title         string       `json:"title,omitempty"`
	ParentID      string       `json:"parent_id,omitempty"`
	ForkedFrom    string       `json:"forked_from,omitempty"`
	JoinedTo      string       `json:"joined_to,omitempty"`
	StartedAt     session.Time `json:"started_at,omitempty"`
	LastSeen      session.Time `json:"last_seen,omitempty"`
	Anchors       []string     `json:"anchors,omitempty"`
	Helper        bool         `json:"helper,omitempty"`
	// ReadFrom is set if the messages were all read from a transcript before there were originals.
	ReadFrom *readFrom `json:"read_from,omitempty"`
}

type messageLine struct {
	ID          int             `json:"id,omitempty"` // none if it is hidden
	Kind        session.Kind    `json:"kind"`
	At          session.Time    `json:"at,omitempty"`
	Text        string          `json:"text,omitempty"`
	Tool        string          `json:"tool,omitempty"`
	CallID      string          `json:"call_id,omitempty"`
	Input       string          `json:"input,omitempty"`
	Purpose     session.Purpose `json:"purpose,omitempty"`
	Options     []string        `json:"options,omitempty"`
	Failed      bool            `json:"failed,omitempty"`
	Tokens      *tokens         `json:"tokens,omitempty"`
	Model       string          `json:"model,omitempty"`
	Outcome     session.Outcome `json:"outcome,omitempty"`
	Key         uint64          `json:"key,omitempty,string"`
	Origin      string          `json:"origin,omitempty"`
	Firsthand   bool            `json:"firsthand,omitempty"`
	ResetAt     session.Time    `json:"reset_at,omitempty"`
	ResultChars int             `json:"result_chars,omitempty"`
	Action      *session.Action `json:"action,omitempty"`
	Link        *session.Link   `json:"link,omitempty"`

	CacheWrite1h int64 `json:"cache_write_1h,omitempty"`
	RequestSize  int64 `json:"request_size,omitempty"`
	Aside        bool  `json:"aside,omitempty"`
}

type tokens struct {
	Input      int64 `json:"input,omitempty"`
	Output     int64 `json:"output,omitempty"`
	CacheRead  int64 `json:"cache_read,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
}

func sessionLineOf(s *store.Whole, from *readFrom) ownLine {
	line := &sessionLine{
		ID: s.ID, Client: s.Client, ClientVersion: s.ClientVersion, Directory: s.Directory, Branch: s.Branch, Model: s.Model,
		Title: cmp.Or(s.Title, s.Name), ParentID: s.ParentID, ForkedFrom: s.DeclaredFork, JoinedTo: s.JoinedTo,
		StartedAt: s.StartedAt, LastSeen: s.LastSeen, Helper: s.Helper, ReadFrom: from,
	}
	for _, anchor := range s.Anchors {
		line.Anchors = append(line.Anchors, strconv.FormatUint(anchor, 10))
	}
	return ownLine{Session: line}
}

func messageLineOf(m *session.Numbered, ids session.IDs) ownLine {
	line := &messageLine{
		Kind: m.Kind, At: m.At, Text: m.Text, Tool: m.Tool, CallID: m.CallID, Input: m.Input, Purpose: m.Purpose,
		Options: m.Options, Failed: m.Failed, Tokens: (*tokens)(m.Tokens), Model: m.Model, Outcome: m.Outcome,
		Key: m.Key, Origin: m.Origin, Firsthand: m.Firsthand, ResetAt: m.ResetAt, ResultChars: m.ResultChars, Action: m.Action,
		Link: m.Link, CacheWrite1h: m.CacheWrite1h, RequestSize: m.RequestSize, Aside: m.Aside,
	}
	if !m.Kind.Hidden() {
		line.ID = ids.Of(m.Seq)
	}
	return ownLine{Message: line}
}

// ownBatch is what an original in our own lines holds.
type ownBatch struct {
	session.Batch
	from *readFrom
}

// readOwn reads an original in our own lines, and reports whether a part of it is lost.
func readOwn(o *originals.Original) (b ownBatch, lost bool, err error) {
	r, err := o.Open()
	if err != nil {
		return b, false, err
	}
	defer r.Close()
	err = eachRow(r, func(text string) bool {
		var line ownLine
		if json.Unmarshal([]byte(text), &line) != nil { // what damage has left of one
			return true
		}
		if s := line.Session; s != nil {
			b.Details.Merge(session.Details{
				Client: s.Client, ClientVersion: s.ClientVersion, Directory: s.Directory, Branch: s.Branch, Model: s.Model,
				Title: s.Title, ParentID: s.ParentID, DeclaredFork: s.ForkedFrom, JoinedTo: s.JoinedTo, Helper: s.Helper,
			})
			b.First, b.Last, b.Anchors = cmp.Or(b.First, s.StartedAt), max(b.Last, s.LastSeen), nil
			b.from = s.ReadFrom
			for _, text := range s.Anchors {
				anchor, _ := strconv.ParseUint(text, 10, 64)
				b.Anchor(anchor)
			}
		}
		if m := line.Message; m != nil {
			b.Add(session.Message{
				Kind: m.Kind, At: m.At, Text: m.Text, Tool: m.Tool, CallID: m.CallID, Input: m.Input, Purpose: m.Purpose,
				Options: m.Options, Failed: m.Failed, Tokens: (*session.Tokens)(m.Tokens), Model: m.Model, Outcome: m.Outcome,
				Key: m.Key, Origin: m.Origin, Firsthand: m.Firsthand, ResetAt: m.ResetAt, ResultChars: m.ResultChars, Action: m.Action,
				Link: m.Link, CacheWrite1h: m.CacheWrite1h, RequestSize: m.RequestSize, Aside: m.Aside,
			})
		}
		return true
	})
	return b, r.Lost, err
}

package opencode

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// undoTable is none of OpenCode's: messages were found to be gone once this one had been read.
const undoTable = "undo"

// line is a row as an original keeps it. A row that changes gets another. It is a stored format.
type line struct {
	Table     string       `json:"table"`
	ID        string       `json:"id"`
	MessageID string       `json:"message_id,omitempty"`
	Created   session.Time `json:"time_created,omitempty"`
	Seq       int64        `json:"seq,omitempty"`
	Type      string       `json:"type,omitempty"`

	ForkOf    string `json:"fork_session_id,omitempty"`
	ParentID  string `json:"parent_id,omitempty"`
	Directory string `json:"directory,omitempty"`
	Title     string `json:"title,omitempty"`
	Version   string `json:"version,omitempty"`

	// Data is missing if it is too long. If it is not a JSON object, Broken has it.
	Data   json.RawMessage `json:"data,omitempty"`
	Broken *string         `json:"broken_data,omitempty"`
}

func (l line) with(data sql.NullString) line {
	switch {
	case !data.Valid:
	case agent.ValidObject(data.String) && json.Valid([]byte(data.String)):
		l.Data = json.RawMessage(data.String)
	default:
		l.Broken = &data.String
	}
	return l
}

func (l *line) data() sql.NullString {
	if l.Broken != nil {
		return sql.NullString{String: *l.Broken, Valid: true}
	}
	return sql.NullString{String: string(l.Data), Valid: l.Data != nil}
}

func (p *pass) keep(l line) {
	if p.undone != nil { // a replay's rows are kept already
		return
	}
	lines := bytes.NewBuffer(p.Lines)
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(l) // its Data is valid
	p.Lines = lines.Bytes()
}

func (p *pass) keepSession() {
	s, d := &p.session, &p.session.details
	table := sessionTable
	if s.v2 {
		table = sessionTable2
	}
	if sum := session.KeyOf(table, d.ParentID, d.Directory, d.Title, d.ClientVersion, d.DeclaredFork); sum != p.Kept {
		p.Kept = sum
		p.keep(line{
			Table: table, ID: s.id, Created: s.created,
			ForkOf: d.DeclaredFork, ParentID: d.ParentID, Directory: d.Directory, Title: d.Title, Version: d.ClientVersion,
		})
	}
}

func (p *pass) keepMessage(data sql.NullString) {
	if sum := session.KeyOf(messageTable, data.String); sum != p.Taken.Kept {
		p.Taken.Kept = sum
		p.keep(line{Table: p.At.table(), ID: p.At.ID, Created: p.At.Created, Seq: p.At.Seq, Type: p.At.Type}.with(data))
	}
}

// rowKey names a row, or the message that parts belong to. Both versions use the same ids.
type rowKey struct {
	v2 bool
	id string
}

// keptRows is the latest line of each row that a session ever had.
type keptRows struct {
	messages map[rowKey]line
	partsOf  map[rowKey]map[string]line
}

// replay implements agent.Database.Replay.
func replay(lines iter.Seq[string], b *session.Batch) agent.Reading {
	k := &keptRows{messages: map[rowKey]line{}, partsOf: map[rowKey]map[string]line{}}
	p := &pass{reader: &reader{}, tables: k, batch: b, undone: map[string]bool{}}
	for text := range lines {
		var l line
		if json.Unmarshal([]byte(text), &l) != nil {
			p.Corrupt++
			continue
		}
		switch l.Table {
		case sessionTable, sessionTable2:
			if p.session.v2 && l.Table == sessionTable {
				continue // version 2 deleted it, and left the row that it had copied
			}
			p.session = sessionRow{id: l.ID, created: l.Created, v2: l.Table == sessionTable2, details: session.Details{
				DeclaredFork: l.ForkOf, ParentID: l.ParentID, Directory: l.Directory, Title: l.Title, ClientVersion: l.Version,
			}}
		case messageTable, messageTable2:
			k.messages[rowKey{l.Table == messageTable2, l.ID}] = l
		case partTable, partTable2:
			message := rowKey{l.Table == partTable2, l.MessageID}
			if k.partsOf[message] == nil {
				k.partsOf[message] = map[string]line{}
			}
			k.partsOf[message][l.ID] = l
		case undoTable:
			p.undone[l.ID] = true
		}
	}
	got, _ := p.read(math.MaxInt64) // rows in memory cannot fail
	return got
}

// places returns those of all the messages of one version, in order.
func (k *keptRows) places(v2 bool) (all []position) {
	for key, l := range k.messages {
		if key.v2 == v2 {
			all = append(all, position{Created: l.Created, ID: l.ID, V2: v2, Seq: l.Seq, Type: l.Type})
		}
	}
	slices.SortFunc(all, func(a, b position) int {
		return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
	})
	return all
}

func (k *keptRows) placesFrom(position) ([]position, error) { return k.places(false), nil }

func (k *keptRows) placesFrom2(position) ([]position, error) {
	dates := map[session.Time]bool{}
	for key, l := range k.messages {
		dates[l.Created] = dates[l.Created] || !key.v2
	}
	all := k.places(true)
	for i, at := range all {
		_, original := k.messages[rowKey{false, at.ID}]
		all[i].Copy = original || dates[at.Created]
	}
	return all, nil
}

func (k *keptRows) message(at position) (sql.NullString, error) {
	l := k.messages[rowKey{at.V2, at.ID}]
	return l.data(), nil
}

func (k *keptRows) parts(at position, from string, visit func(id string, data sql.NullString) bool) error {
	parts := k.partsOf[rowKey{at.V2, at.ID}]
	ids := slices.Sorted(maps.Keys(parts))
	for _, id := range ids[sort.SearchStrings(ids, from):] {
		if l := parts[id]; !visit(id, l.data()) {
			break
		}
	}
	return nil
}

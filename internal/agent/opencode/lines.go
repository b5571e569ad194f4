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

const (
	sessionTable = "session"
	messageTable = "message"
	partTable    = "part"
	// undoTable is none of OpenCode's: messages were found to be gone once this one had been read.
	undoTable = "undo"
)

// line is a row as an original keeps it. A row that changes gets another. It is a stored format.
type line struct {
	Table     string       `json:"table"`
	ID        string       `json:"id"`
	MessageID string       `json:"message_id,omitempty"`
	Created   session.Time `json:"time_created,omitempty"`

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
	if sum := session.KeyOf(s.id, d.ParentID, d.Directory, d.Title, d.ClientVersion); sum != p.Kept {
		p.Kept = sum
		p.keep(line{Table: sessionTable, ID: s.id, Created: s.created, ParentID: d.ParentID, Directory: d.Directory, Title: d.Title, Version: d.ClientVersion})
	}
}

func (p *pass) keepMessage(data sql.NullString) {
	if sum := session.KeyOf(messageTable, data.String); sum != p.Taken.Kept {
		p.Taken.Kept = sum
		p.keep(line{Table: messageTable, ID: p.At.ID, Created: p.At.Created}.with(data))
	}
}

// keptRows is the latest line of each row that a session ever had.
type keptRows struct {
	messages map[string]line
	partsOf  map[string]map[string]line
}

// replay implements agent.Database.Replay.
func replay(lines iter.Seq[string], b *session.Batch) agent.Reading {
	k := &keptRows{messages: map[string]line{}, partsOf: map[string]map[string]line{}}
	p := &pass{reader: &reader{}, tables: k, batch: b, undone: map[position]bool{}}
	for text := range lines {
		var l line
		if json.Unmarshal([]byte(text), &l) != nil {
			p.Corrupt++
			continue
		}
		switch l.Table {
		case sessionTable:
			p.session = sessionRow{id: l.ID, created: l.Created, details: session.Details{
				ParentID: l.ParentID, Directory: l.Directory, Title: l.Title, ClientVersion: l.Version,
			}}
		case messageTable:
			k.messages[l.ID] = l
		case partTable:
			if k.partsOf[l.MessageID] == nil {
				k.partsOf[l.MessageID] = map[string]line{}
			}
			k.partsOf[l.MessageID][l.ID] = l
		case undoTable:
			p.undone[position{Created: l.Created, ID: l.ID}] = true
		}
	}
	got, _ := p.read(math.MaxInt64) // rows in memory cannot fail
	return got
}

func (k *keptRows) placesFrom(position) (all []position, err error) {
	for _, l := range k.messages {
		all = append(all, position{Created: l.Created, ID: l.ID})
	}
	slices.SortFunc(all, func(a, b position) int { return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

func (k *keptRows) message(id string) (sql.NullString, error) {
	l := k.messages[id]
	return l.data(), nil
}

func (k *keptRows) parts(messageID, from string, visit func(id string, data sql.NullString) bool) error {
	ids := slices.Sorted(maps.Keys(k.partsOf[messageID]))
	for _, id := range ids[sort.SearchStrings(ids, from):] {
		if l := k.partsOf[messageID][id]; !visit(id, l.data()) {
			break
		}
	}
	return nil
}

package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"

	"whowaits/internal/session"
)

// line is one line of a log. Its JSON is a stored format.
type line struct {
	step
	Client    string `json:"client"`
	Directory string `json:"directory"`
	PID       int    `json:"pid"`
}

func (f folder) appendLine(r *run, s step) error {
	s.Title = cmp.Or(s.Title, r.Name)
	file, err := os.OpenFile(f.log(r.ID), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(line{s, r.Client, r.Directory, r.Process.PID}), file.Close())
}

// parser reads a log.
type parser struct {
	Client  string
	Started session.Time // of the latest turn
	Ended   session.Time
}

// Parse implements agent.Parser.
func (p *parser) Parse(text string, b *session.Batch) {
	// A batch arrives bearing the source's name, which is not the client's.
	defer func() { b.Details.Client = p.Client }()
	var l line
	if json.Unmarshal([]byte(text), &l) != nil || heading(&l.step) == "" || min(l.At, l.Started, l.Ended) < 0 {
		b.Unknown++
		return
	}
	p.Client, b.PID = session.Cut(l.Client, clientLength), l.PID
	b.Details.Merge(session.Details{Directory: l.Directory, Title: l.Title})
	if l.Started != p.Started {
		b.Add(session.Message{Kind: session.TurnStart, At: l.Started})
	}
	said := session.Message{Kind: session.Notice, At: l.At, Text: heading(&l.step)}
	if l.Status == session.Done && l.Message != "" {
		said.Kind, said.Text = session.Reply, l.Message
	} else if l.Message != "" {
		said.Text += ": " + l.Message
	}
	b.Add(said)
	if l.Ended != 0 && l.Ended != p.Ended {
		b.Add(session.Message{Kind: session.TurnEnd, At: l.Ended, Outcome: l.Outcome})
	}
	p.Started, p.Ended = l.Started, l.Ended
}

// heading words a step's status. It is empty for one that no report has.
func heading(s *step) string {
	switch {
	case s.Status == session.Working:
		return "Working"
	case s.Status == session.Blocked:
		return "Waiting"
	case s.Status == session.Idle:
		return "Idle"
	case s.Status != session.Done:
		return ""
	case s.Outcome == session.Failed:
		return "Failed"
	default:
		return "Done"
	}
}

package agenttest

import (
	"fmt"
	"os"
	"path"
	"strings"
)

// Mishaps writes one session, and does to its transcript what agents, users and disks do.
type Mishaps struct {
	// Prompts are those of every turn so far. Each has the reply "Done: " and the prompt.
	Prompts []string

	home   Home
	pick   func(n int) int
	claude *Claude
	codex  *Codex
	files  []string // the last is the one that is written to
	copies []string // what it has held
	moves  int
}

// NewMishaps returns a session of Claude Code or of Codex. pick returns a number below n.
func NewMishaps(home Home, id string, ofCodex bool, pick func(n int) int) *Mishaps {
	m := &Mishaps{home: home, pick: pick, claude: &Claude{ID: id, Clock: LongAgo()}}
	m.files = []string{m.claude.File()}
	if ofCodex {
		m.codex = &Codex{ID: id, Clock: LongAgo()}
		m.files = []string{m.codex.File()}
		home.Write(m.files[0], m.codex.Meta(nil))
	}
	m.Turn()
	return m
}

func (m *Mishaps) file() string { return m.files[len(m.files)-1] }

// Turn appends a turn, by path, as the agent would.
func (m *Mishaps) Turn() {
	prompt := fmt.Sprint("turn ", len(m.Prompts))
	m.Prompts = append(m.Prompts, prompt)
	if m.codex != nil {
		m.home.Append(m.file(), m.codex.Turn(prompt))
	} else {
		m.home.Append(m.file(), m.claude.Turn(prompt), Line(Object{"type": "last-prompt", "lastPrompt": prompt}))
	}
}

// Strike does one mishap, and names it.
func (m *Mishaps) Strike() string {
	data, _ := os.ReadFile(m.home.Path(m.file())) // it may be deleted already
	content := string(data)
	m.copies = append(m.copies, content)
	// Codex's files are known by their first line.
	head := 0
	if m.codex != nil {
		head = strings.Index(content, "\n") + 1
	}
	at := head + m.pick(len(content)-head+1)
	m.moves++
	elsewhere := path.Join(path.Dir(path.Dir(m.file())), fmt.Sprint("moved", m.moves), path.Base(m.file()))
	switch m.pick(8) {
	case 0:
		if m.codex != nil {
			m.files = append(m.files, strings.Replace(m.codex.File(), ".jsonl", fmt.Sprint("_", m.moves, ".jsonl"), 1))
			m.home.Write(m.file(), m.codex.Meta(Object{"history_base": Object{"thread_id": m.codex.ID}}))
			return "reverted"
		}
		_ = os.Remove(m.home.Path(m.file()))
		return "deleted"
	case 1:
		m.home.Write(m.file(), content[:head])
		return "emptied"
	case 2:
		m.home.Write(m.file(), content[:at])
		return fmt.Sprint("cut at ", at)
	case 3:
		m.home.Write(m.file(), content[:at], strings.Repeat("\x00", len(content)-at))
		return fmt.Sprint("zeroed from ", at)
	case 4:
		m.home.Write(m.file(), m.copies[m.pick(len(m.copies))])
		return "replaced by an older copy"
	case 5:
		_ = os.Remove(m.home.Path(m.file()))
		m.files[len(m.files)-1] = elsewhere
		m.home.Write(elsewhere, strings.ReplaceAll(content, `"cwd":"/`, `"cwd":"/moved/`))
		return "moved, with its paths rewritten"
	case 6:
		m.files = append(m.files, elsewhere)
		m.home.Write(elsewhere, content)
		return "copied, and the copy goes on"
	default:
		i, last := m.pick(len(m.files)), len(m.files)-1
		m.files[i], m.files[last] = m.files[last], m.files[i]
		return "another of its files goes on"
	}
}

package export

import (
	"strings"
	"unicode"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/redact"
)

// Redacted returns d with the secrets hidden in all of its text.
func (d *Document) Redacted() *Document {
	out := *d
	out.redacted, out.Conversation, out.Subagents = true, d.withoutSecrets(), nil
	for i := range d.Subagents {
		out.Subagents = append(out.Subagents, d.Subagents[i].withoutSecrets())
	}
	return &out
}

func (c *Conversation) withoutSecrets() Conversation {
	return Conversation{redactSession(c.Session), func(yield func(session.Numbered, error) bool) {
		for m, err := range c.Messages {
			if m.Kind == session.Call {
				m.Text = redactExcerpt(m.Text)
			} else {
				m.Text = redact.Text(m.Text)
			}
			m.Tool, m.Input = redact.Text(m.Tool), redact.JSON(m.Input)
			if m.Link != nil {
				m.Link = &session.Link{SessionID: redact.Text(m.Link.SessionID), URL: redact.Text(m.Link.URL)}
			}
			// An action is made anew of the redacted input, since the marks of a diff would hide a secret from the rules.
			if a := m.Action; a != nil && m.Kind == session.Call {
				m.Action = agent.Tools{m.Tool: a.Kind}.Call("", m.Tool, m.Input).Action
				m.Action.Tool = redact.Text(a.Tool)
			} else {
				m.Action = nil
			}
			if !yield(m, err) {
				return
			}
		}
	}}
}

func redactSession(s session.Session) session.Session {
	for _, text := range []*string{
		&s.UserName, &s.Name, &s.Title, &s.FirstPrompt, &s.Client, &s.ClientVersion, &s.Directory, &s.Branch, &s.Model,
		&s.LastTool, &s.Project, &s.Worktree, &s.Workspace, &s.Machine.Name,
	} {
		*text = redactExcerpt(*text)
	}
	return s
}

// redactExcerpt redacts text that may have been cut short. The word that was cut
// goes too, as the stump of a secret matches no rule.
func redactExcerpt(text string) string {
	if cut, ok := strings.CutSuffix(text, "…"); ok {
		text = strings.TrimRightFunc(cut, func(r rune) bool { return r > ' ' && r < unicode.MaxASCII }) + "…"
	}
	return redact.Text(text)
}

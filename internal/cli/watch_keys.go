package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// A terminal tells nothing of a key's release, so only time tells a deliberate press from a held or doubled key.
const (
	settleTime  = 700 * time.Millisecond  // for which a thing must have been on the screen, to count as seen
	typingGap   = 300 * time.Millisecond  // keys that come faster are held, or are text
	repeatDelay = 1100 * time.Millisecond // a held key has begun to repeat by then
)

var keySheet = [][2]string{
	{"j k  ↓ ↑", "Next and previous session"},
	{"g G", "First and last session"},
	{"Space b", "Page down and up; PgDn and PgUp too"},
	{"J K", "Scroll by a line"},
	{"a", "Allow once, when all of it was shown"},
	{"d", "Deny, with a reason if you like"},
	{"1-9", "Pick an option; Enter sends several"},
	{"r", "Reply, or answer in your own words"},
	{"x", "Stop the turn"},
	{"e E", "Mark seen; all that are finished"},
	{"z", "Snooze, or wake"},
	{"t", "Go to its terminal"},
	{"Enter Esc", "Send a field; leave it, keeping the text"},
	{"Ctrl+J", "A new line in a field"},
	{"q", "Quit"},
}

func (m *inbox) press(msg tea.KeyPressMsg) tea.Cmd {
	key, pause := msg.String(), m.now().Sub(m.lastKeyAt)
	m.notice = ""
	switch {
	case key == "ctrl+c":
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case key == "ctrl+l":
		return tea.ClearScreen
	case key == "esc":
		m.leave()
		return nil
	case m.field == nil && m.prompt == nil && m.navigate(key):
		m.lastKey, m.pane.shownAt = "", m.now()
		return nil
	}
	repeated := key == m.lastKey && pause < repeatDelay
	m.lastKey, m.lastKeyAt = key, m.now()
	switch {
	case m.field != nil:
		return m.pressInField(msg)
	case m.prompt != nil:
		return m.prompt.press(key)
	case m.sheet:
		m.leave()
		return nil
	case key == "?":
		m.sheet, m.sheetTop = true, 0
		return nil
	case key == "q":
		return tea.Quit
	}
	cmd, refusal := m.command(key, pause < typingGap, repeated)
	if refusal != "" && key == "r" && m.pane.ask != nil && m.pane.ask.Answerable {
		// The reply that the user may go on to type must not answer the ask.
		m.prompt = &keyPrompt{refusal + " Esc closes this.", func(string) tea.Cmd { return nil }}
	} else if refusal != "" {
		m.say(refusal)
	}
	return cmd
}

// leave closes whatever takes the keys.
func (m *inbox) leave() {
	if m.field != nil {
		m.drafts[m.field.key] = string(m.field.text)
	}
	if m.sheet {
		m.pane.shownAt = m.now()
	}
	m.field, m.prompt, m.sheet = nil, nil, false
}

// navigate reports whether key is one that only moves.
func (m *inbox) navigate(key string) bool {
	page := max(m.layout().body-1, 1)
	rows := map[string]int{"j": 1, "down": 1, "k": -1, "up": -1, "G": len(m.rows), "end": len(m.rows), "g": -len(m.rows), "home": -len(m.rows)}[key]
	lines := map[string]int{"J": 1, "shift+down": 1, "K": -1, "shift+up": -1, "space": page, "pgdown": page, "b": -page, "pgup": -page}[key]
	switch {
	case m.sheet:
		m.sheetTop += rows + lines
	case rows != 0:
		m.move(rows)
	case lines != 0:
		m.pane.scroll(lines)
	}
	return rows != 0 || lines != 0
}

// command runs a key on the chosen row, or says why not. hasty and repeated tell how it followed the key before.
func (m *inbox) command(key string, hasty, repeated bool) (cmd tea.Cmd, refusal string) {
	const tooSoon = "Nothing was sent: that came too soon. Look, and press it again."
	row, digit := m.chosen(), len(key) == 1 && "1" <= key && key <= "9"
	answers := digit || key == "a" || key == "d"
	settled := m.now().Sub(m.pane.shownAt) >= settleTime
	several := m.pane.question() != nil && m.pane.question().Multiple // its picks send nothing until Enter
	switch {
	case row == nil, !answers && !slices.Contains([]string{"r", "x", "e", "E", "z", "t"}, key) && (key != "enter" || !several):
		return nil, ""
	case m.lost != nil:
		return nil, "Nothing can be sent until the daemon is back."
	case !m.live.mayAct:
		return nil, "This token may only read."
	case m.layout().body == 0, !settled && (answers || m.automatic && key != "r"):
		return nil, tooSoon
	case several && (digit || key == "enter"):
		return m.answer(row, key)
	case hasty, answers && repeated:
		return nil, tooSoon
	case answers, key == "r" && m.pane.question() != nil:
		return m.answer(row, key)
	}
	return m.steer(row, key)
}

// whyNotAble returns "" if the row can do it.
func whyNotAble(row *wire.Live, ability session.Ability, otherwise string) string {
	if slices.Contains(row.Can, ability) {
		return ""
	}
	return cmp.Or(row.WhyNot[ability], otherwise)
}

// steer runs the keys that answer nothing.
func (m *inbox) steer(row *wire.Live, key string) (cmd tea.Cmd, refusal string) {
	a, title := action{id: row.ID, askID: askID(row)}, cmp.Or(row.Title, untitled)
	switch key {
	case "r":
		refusal = whyNotAble(row, session.CanReply, "It takes no reply from here.")
		if refusal == "" {
			m.openReply(a)
		}
		return nil, refusal
	case "x":
		refusal = whyNotAble(row, session.CanStop, "It has no turn that can be stopped from here.")
		a.run = func(ctx context.Context, c *client.Client) (string, error) {
			note, err := c.StopWithNote(ctx, a.id)
			if note != "" {
				return "Stopping: " + note, err
			}
			return "Stopped: " + title, err
		}
	case "e":
		if row.Status != "done" {
			refusal = "Only a finished session is marked seen."
		}
		a.run = func(ctx context.Context, c *client.Client) (string, error) {
			return "Seen: " + title, c.MarkSeen(ctx, a.id)
		}
	case "E":
		finished := slices.DeleteFunc(slices.Clone(m.rows), func(r wire.Live) bool { return sectionOf(&r) != "done" })
		if len(finished) == 0 {
			refusal = "Nothing is finished."
		}
		a.stays = sectionOf(row) != "done"
		a.run = func(ctx context.Context, c *client.Client) (_ string, err error) {
			for i := range finished {
				err = errors.Join(err, c.MarkSeen(ctx, finished[i].ID))
			}
			return "Seen: " + session.Plural(len(finished), "session"), err
		}
	case "z":
		if row.SnoozedUntil == 0 {
			m.openSnooze(a)
			return nil, ""
		}
		a.stays = true
		a.run = func(ctx context.Context, c *client.Client) (string, error) {
			return "Woken: " + title, c.Snooze(ctx, a.id, 0)
		}
	case "t":
		refusal, a.stays = whyNotAble(row, session.CanFocus, "It is in no tmux or Herdr pane that we know of."), true
		a.run = func(ctx context.Context, c *client.Client) (string, error) {
			return "Its terminal is in front.", c.Focus(ctx, a.id)
		}
	}
	if refusal != "" {
		return nil, refusal
	}
	return m.act(a), ""
}

func (m *inbox) openReply(a action) {
	a.draft = "reply " + a.id
	m.openField("Reply", a.draft, func(text string) tea.Cmd {
		a.run = func(ctx context.Context, c *client.Client) (string, error) {
			return actWords(c.Reply(ctx, a.id, wire.ReplyRequest{Text: text, Queue: true}))
		}
		return m.act(a)
	})
}

func actWords(act wire.Act, err error) (string, error) {
	done := decisionWords[act.Decision]
	if act.Queued != "" {
		done = "Queued for the end of the turn"
	}
	return done + ": " + session.Excerpt(client.JoinKnown(" → ", act.Summary, act.Text), 70), err
}

func (m *inbox) openField(label, key string, send func(text string) tea.Cmd) {
	m.field = &textField{label: label, key: key, send: send}
	m.field.insert(m.drafts[key])
}

func (m *inbox) pressInField(msg tea.KeyPressMsg) tea.Cmd {
	field := m.field
	text := strings.TrimSpace(string(field.text))
	switch {
	case msg.String() != "enter":
		field.edit(msg)
	case m.lost != nil:
		m.say("Nothing can be sent until the daemon is back.")
	case text != "" || field.optional:
		m.leave()
		return field.send(text)
	}
	return nil
}

// keyPrompt is a line that takes every key, until it is left.
type keyPrompt struct {
	text  string
	press func(key string) tea.Cmd
}

// openSnooze offers no digits, which would pick an option if the prompt had not opened.
func (m *inbox) openSnooze(a action) {
	m.prompt = &keyPrompt{"Snooze:  m 15 minutes   h an hour   f four hours   n next morning   Esc no", func(key string) tea.Cmd {
		now := moment(m.clock())
		year, month, day := now.Add(-5 * time.Hour).Date() // the small hours belong to the evening before
		until, picked := map[string]time.Time{
			"m": now.Add(15 * time.Minute), "h": now.Add(time.Hour), "enter": now.Add(time.Hour), "f": now.Add(4 * time.Hour),
			"n": time.Date(year, month, day+1, 9, 0, 0, 0, now.Location()),
		}[key]
		if !picked {
			return nil
		}
		m.leave()
		if row := m.chosen(); row == nil || askID(row) != a.askID {
			m.say("Nothing was snoozed: it has changed meanwhile.")
			return nil
		}
		a.run = func(ctx context.Context, c *client.Client) (string, error) {
			return "Snoozed until " + clockLabel(until, now), c.Snooze(ctx, a.id, float64(until.Unix()))
		}
		return m.act(a)
	}}
}

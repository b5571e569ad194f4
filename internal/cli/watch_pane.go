package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"whowaits/internal/agent"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// pane is one ask of the chosen row or, if it has none, the end of its conversation. A new ask gets a new pane.
type pane struct {
	id  string
	ask *wire.Ask // as the live row has it

	whole    *wire.Ask      // if the live row has only a part
	messages []wire.Message // oldest first
	stored   *int           // the row's Stored when they were asked for
	loading  bool
	failure  error

	picks  []wire.Picks // for the questions before the one that is shown
	ticked wire.Picks   // for that one, if it takes several

	lines    []string // nil when they must be made again
	madeFrom paneInput
	top      int
	scrolled bool // the user has left the end of the conversation

	read    int       // how many lines from the first have been on the screen
	readAll bool      // every line of the whole ask has
	shownAt time.Time // when the screen last had something new
}

// paneInput is what a pane's lines depend on, apart from the pane.
type paneInput struct {
	width                       int
	status, words, whyNot, root string
}

func isPlan(ask *wire.Ask) bool { return ask.Action != nil && ask.Action.Kind == session.ActionPlan }

// cut reports whether a part of the ask is missing.
func (p *pane) cut() bool {
	ask := cmp.Or(p.whole, p.ask)
	return ask != nil && (ask.DetailCut || ask.Detail == "" && ask.Action != nil && ask.Action.Cut && p.whole == nil)
}

// question returns nil unless a question can be answered.
func (p *pane) question() *wire.AskQuestion {
	if p.ask == nil || !p.ask.Answerable || len(p.ask.Questions) == 0 {
		return nil
	}
	return &p.ask.Questions[len(p.picks)]
}

// paneContent is what was loaded for the pane that has this id and this very ask.
type paneContent struct {
	id       string
	ask      *wire.Ask
	whole    *wire.Ask
	messages []wire.Message
	stored   int
	err      error
}

// loadPane returns nil unless the pane lacks something, and nothing is on its way.
func (m *inbox) loadPane() tea.Cmd {
	const lastMessages = 30
	p, row, daemon := &m.pane, m.chosen(), m.live.daemon
	if row == nil || m.lost != nil || p.loading || p.failure != nil {
		return nil
	}
	content := paneContent{id: p.id, ask: p.ask, stored: row.Stored}
	switch {
	case p.cut() && p.whole == nil:
		p.loading = true
		return func() tea.Msg {
			open, err := daemon.Asks(m.ctx, content.id)
			content.err = cmp.Or(err, session.ErrStaleAsk)
			if i := slices.IndexFunc(open.Asks, func(ask wire.Ask) bool { return ask.ID == content.ask.ID }); i >= 0 {
				content.whole, content.err = &open.Asks[i], nil
			}
			return content
		}
	case p.ask == nil && (p.stored == nil || *p.stored != row.Stored):
		p.loading = true
		return func() tea.Msg {
			page, err := daemon.Messages(m.ctx, content.id, url.Values{"order": {"newest"}, "limit": {strconv.Itoa(lastMessages)}})
			slices.Reverse(page.Messages)
			content.messages = page.Messages
			if refusal, ok := errors.AsType[*wire.Error](err); !ok || refusal.Status != http.StatusNotFound { // nothing is stored yet
				content.err = err
			}
			return content
		}
	}
	return nil
}

func (p *pane) receive(content paneContent) {
	if content.id != p.id || content.ask != p.ask {
		return
	}
	p.loading, p.failure, p.lines = false, content.err, nil
	if content.err == nil {
		p.whole, p.messages, p.stored, p.read = content.whole, content.messages, &content.stored, 0
	}
}

// scroll skips no line of an ask that has yet to be shown.
func (p *pane) scroll(lines int) {
	p.top, p.scrolled = p.top+lines, true
	if p.ask != nil && !p.readAll {
		p.top = min(p.top, p.read)
	}
}

// arrange fits the pane into a size, and notes which of its lines that shows.
func (p *pane) arrange(row *wire.Live, width, height int, now time.Time) {
	input := paneInput{width, row.Status, row.LastWords, whyNoAnswer(row), cmp.Or(row.Worktree, row.Directory)}
	if input.width != p.madeFrom.width && !p.readAll { // the lines that were read are other lines now
		p.top, p.read = 0, 0
	}
	if p.lines == nil || input != p.madeFrom {
		p.lines, p.madeFrom = p.content(input), input
	}
	end := max(len(p.lines)-height, 0)
	p.top = max(min(p.top, end), 0)
	if p.ask == nil {
		p.scrolled = p.scrolled && p.top < end
		if !p.scrolled {
			p.top = end
		}
		return
	}
	if bottom := min(p.top+height, len(p.lines)); !p.readAll && height > 0 && bottom > p.read {
		p.read, p.readAll, p.shownAt = bottom, bottom == len(p.lines) && !p.cut(), now
	}
}

func (p *pane) content(input paneInput) []string {
	out := &paragraphs{width: input.width, lines: []string{}}
	if p.ask != nil {
		p.writeAsk(out)
	} else {
		p.writeConversation(out, input)
	}
	if p.failure != nil {
		out.gap()
		out.add(redStyle, "", oneLine("Not all of it could be read: "+p.failure.Error()))
	} else if p.cut() && p.whole != nil {
		out.add(redStyle, "", "It is too long to show. Read it in the agent's terminal.")
	}
	if input.status == "blocked" && (p.ask == nil || !p.ask.Answerable) {
		out.gap()
		out.add(yellowStyle, "", oneLine(input.whyNot))
	}
	return out.lines
}

func (p *pane) writeAsk(out *paragraphs) {
	ask := cmp.Or(p.whole, p.ask)
	if ask.Subagent != "" {
		out.add(faintStyle, "", oneLine("Its subagent "+ask.Subagent+" asks:"))
	}
	if len(ask.Questions) > 0 {
		p.writeQuestion(out)
		return
	}
	out.add(boldStyle, "", revealLine(ask.Summary))
	detail := ask.Detail
	if detail == "" && ask.Action != nil { // an ask that is only shown
		detail = cmp.Or(ask.Action.Command, ask.Action.Plan, agent.Detail(ask.Action, ""))
	}
	detail = strings.TrimSuffix(detail, "\n")
	if isPlan(ask) {
		detail = strings.ReplaceAll(detail, "\uFE0F", "") // it only asks for an emoji in colour
	}
	if !strings.HasSuffix(ask.Summary, detail) {
		out.gap()
		diff := ask.Action == nil || ask.Action.Kind == session.ActionEdit
		for line := range strings.SplitSeq(reveal(detail), "\n") {
			var style ansi.Style
			if diff && line != "" {
				style = map[byte]ansi.Style{'+': greenStyle, '-': redStyle, '@': faintStyle}[line[0]]
			}
			out.quote(style, line, !isPlan(ask))
		}
	}
	if len(ask.Options) > 0 {
		out.gap()
	}
	for i, option := range ask.Options {
		out.add(nil, optionKey(i, ask.Answerable), revealLine(option.Label))
		if option.Lasting {
			out.add(yellowStyle, "   ", "This also decides later asks.")
		}
	}
}

func (p *pane) writeQuestion(out *paragraphs) {
	question := &p.ask.Questions[len(p.picks)]
	if count := len(p.ask.Questions); count > 1 {
		out.add(faintStyle, "", fmt.Sprintf("Question %d of %d", len(p.picks)+1, count))
	}
	out.add(boldStyle, "", revealLine(question.Text))
	out.gap()
	for i, option := range question.Options {
		key := optionKey(i, p.ask.Answerable)
		if slices.Contains(p.ticked, option.Label) {
			key += "[x] "
		} else if question.Multiple {
			key += "[ ] "
		}
		out.add(nil, key, revealLine(option.Label))
		if option.Description != "" {
			out.add(faintStyle, strings.Repeat(" ", textWidth(key)), revealLine(option.Description))
		}
	}
}

// revealLine is reveal for text whose second line could pass for an option.
func revealLine(text string) string { return strings.ReplaceAll(reveal(text), "\n", "⏎") }

func optionKey(i int, answerable bool) string {
	if i >= 9 || !answerable {
		return "-  "
	}
	return strconv.Itoa(i+1) + "  "
}

func (p *pane) writeConversation(out *paragraphs, input paneInput) {
	ended, previous := false, "" // whether the conversation ends with the agent's words
	for i := range p.messages {
		message := &p.messages[i]
		text := strings.TrimSpace(plain(message.Text))
		switch message.Kind {
		case "prompt", "brief":
			out.gap()
			out.add(cyanStyle, "> ", text)
		case "reply":
			out.gap()
			out.add(nil, "", text)
		case "error":
			out.gap()
			out.add(redStyle, "✕ ", text)
		case "call":
			if previous != "call" {
				out.gap()
			}
			if message.Action != nil {
				text = cmp.Or(message.Action.Summary, text)
			}
			call := session.CallLine(client.JoinKnown(": ", message.Tool, text), input.root)
			out.lines = append(out.lines, styled(faintStyle, shorten("▸ "+call, out.width)))
		default:
			continue
		}
		ended, previous = message.Kind == "reply" || message.Kind == "error", message.Kind
	}
	switch {
	case !ended && input.status == "done" && input.words != "":
		out.gap()
		out.add(nil, "", plain(input.words))
	case len(out.lines) == 0 && p.stored != nil:
		out.add(faintStyle, "", "Nothing of its conversation is stored yet.")
	}
}

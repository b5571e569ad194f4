package cli

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/client"
	"whowaits/internal/history/export"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

type conversation struct {
	Session  wire.Session   `json:"session"`
	Messages []wire.Message `json:"messages"`
}

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Print a session's conversation",
		Long:    "Print a session's conversation. ID may be any part of its id that no other has.",
		Example: "  whowaits show 5d0a1960\n  whowaits show 5d0a1960 --full | less",
		Args:    takes("ID"),
	}
	full := cmd.Flags().Bool("full", false, "include each call's whole input, tool output and thinking")
	return reader(a, cmd, fetchConversation, func(c conversation) {
		a.printSession(&c.Session)
		for i := range c.Messages {
			a.printMessage(&c.Messages[i], cmp.Or(c.Session.Worktree, client.OrEmpty(c.Session.Directory)), *full)
		}
	})
}

func fetchConversation(ctx context.Context, c *client.Client, args []string) (out conversation, err error) {
	out.Session, err = c.Resolve(ctx, args[0])
	if err == nil && out.Session.ID != args[0] { // it came from a list, which has no sum with subagents
		out.Session, err = c.Session(ctx, out.Session.ID)
	}
	if err != nil {
		return out, err
	}
	out.Messages = []wire.Message{}
	for next := new(""); next != nil; {
		page, err := c.Messages(ctx, out.Session.ID, url.Values{"limit": {"1000"}, "before": {*next}})
		if err != nil {
			return out, err
		}
		out.Messages, next = append(out.Messages, page.Messages...), page.Next
	}
	return out, nil
}

func (a *app) printSession(s *wire.Session) {
	lines := []string{
		cmp.Or(s.Title, untitled),
		client.JoinKnown(" · ", clientLabel(client.OrEmpty(s.Client)), client.OrEmpty(s.Model), client.OrEmpty(s.Directory), client.OrEmpty(s.Branch), s.ID),
		session.Plural(s.Prompts, "prompt") + ", " + session.Plural(s.Calls, "tool call") + ", " + session.Plural(s.Errors, "error"),
	}
	if s.Tokens != (wire.Tokens{}) {
		lines = append(lines, "Tokens: "+usedWords(s.Tokens, s.Cost))
	}
	if all := s.WithSubagents; all != nil && all.Tokens != s.Tokens {
		lines = append(lines, "With "+session.Plural(all.Subagents, "subagent")+": "+usedWords(all.Tokens, all.Cost))
	}
	if s.ParentID != nil {
		lines = append(lines, "Subagent of "+*s.ParentID)
	}
	if s.ForkedFrom != nil {
		lines = append(lines, "Forked from "+*s.ForkedFrom)
	}
	if s.SourceMissing {
		lines = append(lines, "The agent's transcript is gone; this is our copy.")
	}
	for _, line := range lines {
		printf(a.Stdout, "%s\n", oneLine(line))
	}
}

func usedWords(tokens wire.Tokens, cost wire.Cost) string {
	return client.JoinKnown("; ", export.TokenWords(session.Tokens(tokens)), export.CostWords(cost.CostUSD, cost.UnpricedTokens))
}

// briefWidth is how many columns a call or a notice gets on its one line.
const briefWidth = 160

// overflows reports whether that line loses anything of text.
func overflows(text string) bool {
	return oneLine(text) != strings.TrimSpace(text) || ansi.StringWidth(text) > briefWidth
}

// wholeInput returns a call's input as it reads best: a command, a plan, a diff, or its fields.
func wholeInput(m *wire.Message, root string) string {
	if a := m.Action; a != nil && (len(a.Fields) > 0 || len(a.Edits) > 0) {
		return a.WordDetail(agent.Detail(a, m.Input), root)
	}
	if !agent.ValidObject(m.Input) {
		return cmp.Or(m.Input, m.Text)
	}
	return cmp.Or(agent.OtherFields(gjson.Parse(m.Input)), m.Text)
}

// printMessage shows the paths of a call relative to root.
func (a *app) printMessage(m *wire.Message, root string, full bool) {
	block := func(indent, text string) {
		for line := range strings.Lines(strings.Trim(strings.TrimRight(plain(text), " \t\n"), "\n") + "\n") {
			printf(a.Stdout, "%s%s", indent, line)
		}
	}
	brief := func(mark, text string) {
		printf(a.Stdout, "  %s %s\n", mark, ansi.Truncate(oneLine(text), briefWidth, "…"))
	}
	heading := func(who string) {
		if m.At != 0 {
			who += moment(m.At).Format(", 2006-01-02 15:04")
		}
		printf(a.Stdout, "\n%s\n", who)
		block("  ", m.Text)
	}
	switch m.Kind {
	case "prompt":
		heading("You")
	case "brief":
		heading("Brief")
	case "reply":
		heading("Agent")
	case "call":
		line := session.CallLine(client.JoinKnown(": ", m.Tool, m.Text), root)
		if m.Action != nil && m.Action.Kind == session.ActionTodo {
			line = client.JoinKnown(": ", "To-do list", m.Action.Summary)
		}
		brief("▸", line)
		if input := wholeInput(m, root); full && (!strings.HasSuffix(line, input) || overflows(line)) {
			block("    ", input)
		}
	case "notice", "error":
		brief(map[string]string{"notice": "·", "error": "✗"}[m.Kind], m.Text)
		if full && overflows(m.Text) {
			block("    │ ", m.Text)
		}
		if target := m.Link.Target(); target != "" {
			printf(a.Stdout, "    → %s\n", oneLine(target))
		}
	default:
		if m.IsError {
			brief("✗", m.Text)
		}
		if full {
			block("    │ ", m.Text)
		}
	}
}

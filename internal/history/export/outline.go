package export

import (
	"cmp"
	"slices"
	"strings"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// What Markdown and HTML both say in their own words.
const (
	subagentsNote = "Their conversations follow this session's."
	inheritedNote = "Inherited from the session that this one was forked from"
	ownNote       = "This session's own messages begin here"
	endNote       = "End of the session, as exported by whowaits."
)

var speakers = map[session.Kind]string{
	session.Prompt: "User", session.Brief: "Brief", session.Reply: "Agent", session.Thinking: "Agent", session.Call: "Agent",
}

func titleOf(s *session.Session) string { return cmp.Or(line(s.DisplayTitle()), "Untitled session") }

type fact struct{ name, value string }

// facts returns what is known about one of d's sessions, each on one line.
func (d *Document) facts(s *session.Session) []fact {
	all := []fact{
		{"Agent", s.Client + " " + s.ClientVersion},
		{"Model", s.Model},
		{"Project", s.ProjectBeside(s.Directory)},
		{"Folder", s.Directory},
		{"Branch", s.Branch},
		{"Started", stamp(cmp.Or(s.StartedAt, s.FirstSeen))},
		{"Totals", session.Plural(s.Prompts, "prompt") + ", " + session.Plural(s.Calls, "tool call") + ", " + session.Plural(s.Errors, "error")},
		{"Session", s.ID},
		{"Subagent of", s.ParentID},
		{"Forked from", s.ForkedFrom},
	}
	all = slices.Insert(all, 7, d.costFacts(s)...)
	if d.redacted && s == &d.Session {
		all = append(all, fact{"Redacted", "Secrets that could be recognised are hidden. Others may remain."})
	}
	for i := range all {
		all[i].value = line(all[i].value)
	}
	return slices.DeleteFunc(all, func(f fact) bool { return f.value == "" })
}

// costFacts returns s's tokens and cost and, for the session at the top, the same with its subagents.
func (d *Document) costFacts(s *session.Session) (all []fact) {
	tokens, sum := s.Tokens, store.CostOf(d.Prices, s.Spending)
	if tokens != (session.Tokens{}) {
		all = []fact{{"Tokens", TokenWords(tokens)}, {"Cost", CostWords(sum.USD(), sum.Unpriced)}}
	}
	if s != &d.Session {
		return all
	}
	for i := range d.Subagents {
		below := &d.Subagents[i].Session
		tokens, sum = tokens.Plus(below.Tokens), sum.Plus(store.CostOf(d.Prices, below.Spending))
	}
	if tokens != s.Tokens {
		all = append(all, fact{"Tokens with subagents", TokenWords(tokens)}, fact{"Cost with subagents", CostWords(sum.USD(), sum.Unpriced)})
	}
	return all
}

// A step is a message and, if that is a call, the result that came soon after.
type step struct {
	session.Numbered
	result *session.Numbered
	// divider, unless empty, says that the messages from here on have another origin.
	divider string
	// heading, unless empty, names the speaker whose turn begins here.
	heading string
	// root is the folder that paths are shown relative to.
	root string
}

// preview returns what a folded step is about.
func (s *step) preview() string {
	switch {
	case s.Kind != session.Call:
		return s.Text
	case s.Action != nil && s.Action.Kind == session.ActionTodo:
		return s.Action.Summary
	default:
		return session.ShortPaths(s.Text, s.root)
	}
}

func (s *step) failed() bool { return s.Failed || s.result != nil && s.result.Failed }
func (s *step) waits() bool  { return s.Kind == session.Call && s.result == nil }

// spoken reports whether s is the conversation itself, which is never folded.
func (s *step) spoken() bool {
	return s.Kind == session.Prompt || s.Kind == session.Brief || s.Kind == session.Reply
}

// label names a step that nobody spoke.
func (s *step) label() string {
	switch s.Kind {
	case session.Call:
		return cmp.Or(line(session.Label(s.Tool)), "Tool")
	case session.Thinking:
		return "Thinking"
	case session.Result:
		return "Result of an earlier call"
	case session.APIError:
		return "Error"
	default:
		return "Notice"
	}
}

// How far a call's result is looked for. One that comes later is a step of its own.
const (
	windowSteps = 100
	windowBytes = 8 << 20
)

// eachStep calls write for each step, until that or reading fails.
func (c *Conversation) eachStep(out *output, write func(*step)) {
	var window []*step
	held, inherited, speaker := 0, false, ""
	release := func() {
		s := window[0]
		window = slices.Delete(window, 0, 1)
		held -= len(s.Text) + len(s.Input)
		if s.result != nil {
			held -= len(s.result.Text) + len(s.result.Input)
		}
		if now := s.Seq <= c.Session.Inherited; now != inherited {
			inherited, s.divider = now, ownNote
			if now {
				s.divider = inheritedNote
			}
		}
		if now := speakers[s.Kind]; now != "" && (now != speaker || s.Kind == session.Prompt || s.divider != "") {
			speaker, s.heading = now, now
		}
		write(s)
	}
	for m, err := range c.Messages {
		out.err = cmp.Or(out.err, err)
		if out.err != nil {
			return
		}
		held += len(m.Text) + len(m.Input)
		answered := slices.IndexFunc(window, func(s *step) bool { return m.Kind == session.Result && s.waits() && s.CallID == m.CallID })
		if answered >= 0 {
			window[answered].result = &m
		} else {
			window = append(window, &step{Numbered: m, root: c.Session.TopOr(c.Session.Directory)})
		}
		for len(window) > 0 && (!window[0].waits() || len(window) > windowSteps || held > windowBytes) {
			release()
		}
	}
	for len(window) > 0 {
		release()
	}
}

// body returns text as it is shown in a block.
func body(text string) string {
	return strings.TrimLeft(strings.TrimRight(plain(text), " \t\n"), "\n")
}

package export

import (
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

func (d *Document) writeMarkdown(out *output) {
	d.putMarkdownHeader(out, "", &d.Session)
	if len(d.Subagents) > 0 {
		out.put("\n## Subagents\n\n", subagentsNote, "\n\n")
	}
	for i := range d.Subagents {
		s := &d.Subagents[i].Session
		out.put("- **", literal(line(s.ID)), ":** ", literal(titleOf(s)), "\n")
	}
	d.putMarkdownSteps(out)
	for i := range d.Subagents {
		out.put("\n")
		d.putMarkdownHeader(out, "Subagent: ", &d.Subagents[i].Session)
		d.Subagents[i].putMarkdownSteps(out)
	}
	out.put("\n---\n\n*", endNote, "*\n")
}

func (d *Document) putMarkdownHeader(out *output, prefix string, s *session.Session) {
	out.put("# ", prefix, literal(titleOf(s)), "\n\n")
	for _, f := range d.facts(s) {
		out.put("- **", f.name, ":** ", literal(f.value), "\n")
	}
}

func (c *Conversation) putMarkdownSteps(out *output) {
	c.eachStep(out, func(s *step) {
		if s.divider != "" {
			out.put("\n---\n\n*", s.divider, "*\n")
		}
		if s.heading != "" {
			out.put("\n## ", strings.TrimSuffix(s.heading+" · "+stamp(s.At), " · "), "\n")
		}
		putMarkdownStep(out, s)
	})
}

func putMarkdownStep(out *output, s *step) {
	if s.spoken() {
		out.put("\n", quote(body(s.Text)))
		return
	}
	out.put("\n**", literal(s.label()), "**")
	if s.failed() {
		out.put(" (failed)")
	}
	out.put("\n\n")
	switch s.Kind {
	case session.Thinking:
		out.put(quote(body(s.Text)))
	case session.Call:
		if text, isDiff := s.input(); isDiff {
			out.put(fence("diff", text))
		} else {
			out.put(fence("", text))
		}
		if s.result != nil && body(s.result.Text) != "" {
			out.put("\nResult:\n\n", fence("", body(s.result.Text)))
		}
	default:
		out.put(fence("", body(s.Text)))
	}
	if target := s.Link.Target(); target != "" && target == s.Link.Web() {
		out.put("\nSee <", target, ">\n")
	} else if target != "" {
		out.put("\nSee ", literal(line(target)), "\n")
	}
}

// fence returns text as a code block, between more backticks than it has in a row.
func fence(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	ticks := strings.Repeat("`", longest+1)
	return ticks + language + "\n" + text + "\n" + ticks + "\n"
}

// An underscore between letters means nothing, and is common in names.
var markup = lazyregexp.New("[\\\\`*\\[\\]<&~#$|]|\\b_|_\\b")

// literal escapes text that goes in the middle of a line.
func literal(text string) string { return markup.ReplaceAllString(text, `\$0`) }

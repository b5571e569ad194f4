package herdr

import (
	"slices"
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

var keyHint = lazyregexp.New(` \((\w|esc|shift\+tab)\)$`)

// permission reads a dialog whose every option is a yes or a no. Each choice's id is
// its digit. Any yes but the plain one counts as lasting.
func (d dialog) permission(l layout) (session.Ask, bool) {
	subject := slices.DeleteFunc(slices.Clone(d.body), func(line string) bool {
		return line == "" || l.heading.MatchString(line)
	})
	ask := session.Ask{Kind: session.Permission, Detail: d.text, Summary: session.Excerpt(strings.Join(subject, " ·"), session.SummaryLength)}
	// The first of these does not say which of its lines is the command.
	if strings.HasPrefix(ask.Summary, "Bash command · ") {
		ask.Action = &session.Action{Kind: session.ActionCommand, Tool: "Bash"}
	} else if command, ok := strings.CutPrefix(ask.Summary, "$ "); ok {
		ask.Action = &session.Action{Kind: session.ActionCommand, Tool: "Bash", Summary: command, Command: command, Cut: true}
	}
	var once, denials int
	for _, o := range d.options {
		c := session.Choice{ID: o.key, Label: keyHint.ReplaceAllString(strings.TrimSpace(o.label+" "+o.more), "")}
		switch {
		case c.Label == "Yes" || c.Label == "Yes, proceed":
			c.Allows, once = true, once+1
		case strings.HasPrefix(c.Label, "Yes, "):
			c.Allows, c.Lasting = true, true
		case c.Label == "No" || strings.HasPrefix(c.Label, "No, and tell "):
			c.Label, denials = "No", denials+1
		default:
			return session.Ask{}, false
		}
		ask.Choices = append(ask.Choices, c)
	}
	return ask, once == 1 && denials == 1 && ask.Summary != ""
}

// question reads a dialog that has one question, and takes one option. The options
// keep their positions, so the first has the digit 1.
func (d dialog) question(l layout) (session.Ask, bool) {
	// From this option on they lead to a text field, where a digit would be text.
	end := slices.IndexFunc(d.options, func(o option) bool { return strings.HasPrefix(o.label, l.TextOption) })
	if end < 1 || len(d.body) < 2 || !slices.ContainsFunc(d.options[:end], func(o option) bool { return o.current }) {
		return session.Ask{}, false
	}
	heading := l.heading.FindStringSubmatch(d.body[0])
	if heading == nil {
		return session.Ask{}, false
	}
	q := session.Query{Header: strings.Join(heading[1:], ""), Text: strings.Join(strings.Fields(strings.Join(d.body[1:], " ")), " ")}
	for _, o := range d.options[:end] {
		label, beside, _ := strings.Cut(o.label, "  ")
		if strings.HasPrefix(label, "[") || slices.ContainsFunc(q.Options, func(o session.QueryOption) bool { return o.Label == label }) {
			return session.Ask{}, false // check boxes, or labels that cannot be told apart
		}
		q.Options = append(q.Options, session.QueryOption{Label: label, Description: strings.TrimSpace(beside + " " + o.more)})
	}
	summary := session.Excerpt(q.Text, session.SummaryLength)
	return session.Ask{Kind: session.Question, Summary: summary, Detail: d.text, Questions: []session.Query{q}}, summary != ""
}

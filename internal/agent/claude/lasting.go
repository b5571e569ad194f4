package claude

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// maxLabel bounds a choice's label, in bytes. A longer one is not offered, since a cut one would not be exact.
const maxLabel = 400

// permit is a way to allow a call, with the changes that Claude Code then makes to its permissions.
type permit struct {
	session.Choice
	updates []json.RawMessage
}

// offerPermits gives o a choice for each permit, and then a denial. An allowed call runs with input, unless that is nil.
func offerPermits(o *agent.Offer, permits []permit, denial string, input map[string]any) {
	for _, p := range permits {
		o.Choices = append(o.Choices, p.Choice)
	}
	o.Choices = append(o.Choices, session.Choice{ID: "deny", Label: denial})
	o.Reply = func(a session.Answer) any {
		if i := slices.IndexFunc(permits, func(p permit) bool { return p.ID == a.Choice.ID }); i >= 0 {
			return agent.Decision(a, input, permits[i].updates...)
		}
		return agent.Decision(a, input)
	}
}

// planPermits each name a mode. With none, Claude Code would go back to the one from before the plan.
func planPermits() []permit {
	mode := func(name string) []json.RawMessage {
		return []json.RawMessage{json.RawMessage(`{"type":"setMode","mode":"` + name + `","destination":"session"}`)}
	}
	return []permit{
		{session.Choice{ID: "accept-edits", Label: "Approve, and accept edits for this session", Allows: true, Lasting: true}, mode("acceptEdits")},
		{session.Choice{ID: "ask-each", Label: "Approve, and ask for each edit", Allows: true}, mode("default")},
	}
}

// labels say, for each destination, how long a change holds and where it is saved.
var labels = map[string]string{
	"session":         "For this session, allow %s",
	"localSettings":   "Always allow %s, saved in the project's .claude/settings.local.json",
	"projectSettings": "Always allow %s, saved in the project's shared .claude/settings.json",
	"userSettings":    "Always allow %s in every project, saved in your own settings.json",
}

// lastingPermits returns a permit for the suggested rules, and another for the suggested folders
// and mode, which are of use only together. It leaves out each suggestion that it cannot word.
func lastingPermits(suggestions gjson.Result) (permits []permit) {
	for _, group := range []struct {
		id    string
		types []string
	}{{"always", []string{"addRules"}}, {"access", []string{"addDirectories", "setMode"}}} {
		p := permit{Choice: session.Choice{ID: group.id, Allows: true, Lasting: true}}
		var allowed []string
		var destination string
		for _, s := range suggestions.Array() {
			what, to := grants(s), s.Get("destination").Str
			if slices.Contains(group.types, s.Get("type").Str) && what != nil && labels[to] != "" && (destination == "" || destination == to) {
				allowed, destination, p.updates = append(allowed, what...), to, append(p.updates, json.RawMessage(s.Raw))
			}
		}
		p.Label = fmt.Sprintf(labels[destination], strings.Join(allowed, " and "))
		if allowed != nil && len(p.Label) <= maxLabel && !strings.ContainsFunc(p.Label, isHidden) {
			permits = append(permits, p)
		}
	}
	return permits
}

// isHidden reports whether a character would not show for what it is on a button.
func isHidden(r rune) bool {
	return !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// grants returns all that a suggestion allows, in words, or nil if there is any part of it that we do not know.
func grants(s gjson.Result) (all []string) {
	switch kind := s.Get("type").Str; {
	case kind == "addRules" && s.Get("behavior").Str == "allow" && hasOnly(s, "type", "destination", "behavior", "rules"):
		for _, rule := range s.Get("rules").Array() {
			all = append(all, ruleWords(rule))
		}
	case kind == "addDirectories" && hasOnly(s, "type", "destination", "directories"):
		for _, directory := range s.Get("directories").Array() {
			all = append(all, about("access to", directory.Str))
		}
	case kind == "setMode" && s.Get("mode").Str == "acceptEdits" && hasOnly(s, "type", "destination", "mode"):
		all = []string{"all edits and file commands (such as rm) in its folders"}
	}
	if slices.Contains(all, "") {
		return nil
	}
	return all
}

// ruleWords returns what a rule allows, or "".
func ruleWords(rule gjson.Result) string {
	tool, content := rule.Get("toolName").Str, rule.Get("ruleContent").Str
	domain, isDomain := strings.CutPrefix(content, "domain:")
	switch {
	case !hasOnly(rule, "toolName", "ruleContent"):
		return ""
	case content == "":
		return about("every use of", tool)
	case tools[tool] == session.ActionCommand && strings.Contains(content, "*"):
		return about("commands that match", content)
	case tools[tool] == session.ActionCommand:
		return about("the command", content)
	case tool == "WebFetch" && isDomain:
		return about("fetching from", domain)
	case tool == "Skill":
		return about("the skill", content)
	case tool == "Read":
		return about("reading", rulePath(content))
	case tool == "Edit":
		return about("editing", rulePath(content))
	}
	return ""
}

// rulePath returns a rule's pattern as a shell would have it. In a rule, two slashes
// lead from the root of the disk, and one from the project.
func rulePath(pattern string) string { return strings.TrimPrefix(pattern, "/") }

// about returns words with their subject in quotes, or "" if there is no subject.
func about(words, subject string) string {
	if subject == "" {
		return ""
	}
	return words + " “" + subject + "”"
}

func hasOnly(object gjson.Result, names ...string) bool {
	for name := range object.ForEach {
		if !slices.Contains(names, name.Str) {
			return false
		}
	}
	return true
}

package setup

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"whowaits/internal/agent"
)

// emptySettings is what a new settings file starts from.
const emptySettings = "{}\n"

// settings is a file in the shape that the agents with command hooks share:
//
//	{"hooks": {EVENT: [{"matcher": …, "hooks": [{"type": "command", "command": …}]}]}}
//
// The objects in an event's list are its groups.
type settings struct {
	*document
	agent agent.Agent
}

func parseSettings(text string, a agent.Agent) (settings, error) {
	if !utf8.ValidString(text) {
		return settings{}, errors.New("it is not UTF-8 text")
	}
	const mostContainers = 20_000 // the parser recurses without a limit
	if strings.Count(text, "{")+strings.Count(text, "[") > mostContainers {
		return settings{}, errors.New("it has too many lists and objects")
	}
	if strings.Trim(text, whitespace+byteOrderMark) == "" {
		text = emptySettings
	}
	s := settings{parseDocument(text), a}
	if s.err != nil {
		return s, s.err
	}
	if s.root.Value.Kind() != '{' {
		return s, errors.New("it is not a JSON object")
	}
	err := expect(&s.root, "hooks", '{', "an object")
	for _, event := range a.Hooks.Events {
		if err == nil {
			err = expect(s.events(), event, '[', "a list")
		}
	}
	return s, err
}

// expect checks that a member, if it is there, is there once and of one kind.
func expect(object *hujson.Value, name string, kind hujson.Kind, inWords string) error {
	switch named := slices.DeleteFunc(items(object), func(it item) bool { return it.name != name }); {
	case len(named) > 1:
		return fmt.Errorf("it has %q twice", name)
	case len(named) == 1 && named[0].value.Value.Kind() != kind:
		return fmt.Errorf("its %q is not %s", name, inWords)
	}
	return nil
}

func (s settings) events() *hujson.Value { return member(&s.root, "hooks") }

// hookLocation is where one of our hooks is.
type hookLocation struct {
	event        string
	group, index int
	// needed is false for a repeat, an event that we no longer use, and a group
	// whose matcher hides some calls.
	needed bool
	// last says that no other hook's place depends on this one.
	last bool
}

// ours finds our hooks, in the file's order.
func (s settings) ours() (found []hookLocation) {
	for _, event := range items(s.events()) {
		if event.value.Value.Kind() != '[' || event.value != member(s.events(), event.name) {
			continue
		}
		wanted := slices.Contains(s.agent.Hooks.Events, event.name)
		groups := items(event.value)
		for g, group := range groups {
			matcher := stringOf(member(group.value, "matcher"))
			hooks := items(member(group.value, "hooks"))
			for i, hook := range hooks {
				if isOurCommand(stringOf(member(hook.value, "command")), s.agent) {
					needed := wanted && (matcher == "" || matcher == "*")
					wanted = wanted && !needed
					found = append(found, hookLocation{event.name, g, i, needed, i == len(hooks)-1 && (i > 0 || g == len(groups)-1)})
				}
			}
		}
	}
	return found
}

// hasHooks reports whether text holds any hook of ours.
func hasHooks(text string, a agent.Agent) bool {
	s, err := parseSettings(text, a)
	return err == nil && len(s.ours()) > 0
}

func (s settings) group(p hookLocation) *hujson.Value {
	return items(member(s.events(), p.event))[p.group].value
}

func (s settings) hook(p hookLocation) *hujson.Value {
	return items(member(s.group(p), "hooks"))[p.index].value
}

// addHooks returns text with one hook of ours for each event. It moves no other
// hook, because Codex keys its trust by a hook's place in the file.
func addHooks(text string, a agent.Agent, commandFor func(event string) string) (string, error) {
	s, err := parseSettings(text, a)
	if err != nil {
		return "", err
	}
	if s.events() == nil {
		s.set(&s.root, "hooks", "{}")
	}
	for s.err == nil {
		found := s.ours()
		surplus := slices.IndexFunc(found, func(p hookLocation) bool { return !p.needed && p.last })
		if surplus < 0 {
			break
		}
		s.dropHook(found[surplus])
	}
	missing := slices.Clone(a.Hooks.Events)
	for _, p := range s.ours() {
		command, timeout := commandFor(p.event), timeoutOf(a, p.event)
		for _, field := range [][3]string{{"type", "command", `"command"`}, {"command", command, quote(command)}, {"timeout", timeout, timeout}} {
			if s.err == nil && stringOf(member(s.hook(p), field[0])) != field[1] {
				s.set(s.hook(p), field[0], field[2])
			}
		}
		missing = slices.DeleteFunc(missing, func(event string) bool { return p.needed && event == p.event })
	}
	for _, event := range missing {
		group := fmt.Sprintf(`{"hooks": [{"type": "command", "command": %s, "timeout": %s}]}`, quote(commandFor(event)), timeoutOf(a, event))
		if groups := member(s.events(), event); groups != nil {
			s.add(groups, group)
		} else if s.err == nil {
			s.set(s.events(), event, "["+group+"]")
		}
	}
	return s.String(), s.err
}

// timeoutOf is the same whether or not the user lets a hook hide the prompt, so that
// the choice costs no hook Codex's trust.
func timeoutOf(a agent.Agent, event string) string {
	if event == agent.AskEvent && a.Hooks.AskTimeout != 0 || awaitsReply(a, event) {
		return strconv.Itoa(a.Hooks.AskTimeout)
	}
	return strconv.Itoa(a.Hooks.Timeout)
}

func awaitsReply(a agent.Agent, event string) bool {
	return event == agent.StopEvent && a.Hooks.AwaitsReplies
}

// dropHooks returns text without our hooks, and whether that moves any other.
func dropHooks(text string, a agent.Agent) (_ string, moves bool, _ error) {
	s, err := parseSettings(text, a)
	if err != nil || len(s.ours()) == 0 {
		return text, false, err
	}
	for found := s.ours(); len(found) > 0; found = s.ours() {
		last := found[len(found)-1]
		moves = moves || !last.last
		s.dropHook(last)
	}
	s.prune(&s.root, "hooks")
	return s.String(), moves, s.err
}

// dropHook also drops the group and the event, if they held nothing else.
func (s settings) dropHook(p hookLocation) {
	s.drop(member(s.group(p), "hooks"), s.hook(p))
	if s.err != nil || !s.isBare(member(s.group(p), "hooks")) {
		return
	}
	s.drop(member(s.events(), p.event), s.group(p))
	s.prune(s.events(), p.event)
}

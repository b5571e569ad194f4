package setup

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tailscale/hujson"

	"whowaits/internal/agent"
)

// An agent has one status line. Where the user has their own, the shell keeps the input, gives it to us, and
// then to their command, which stands unchanged between the braces. So theirs needs nothing of ours to run.
// The dot keeps the input's last line breaks, and the colon lets their command be empty.
const (
	lineStart  = `whowaits_input=$(cat; echo .); printf %s "${whowaits_input%.}" 2>/dev/null | `
	lineMiddle = ` >/dev/null 2>&1; printf %s "${whowaits_input%.}" 2>/dev/null | { :` + "\n"
	lineEnd    = "\n}"
)

// line is a status line's command, taken apart.
type line struct {
	ours   string // our own call; empty if there is none
	theirs string
	wraps  bool // there is a command of the user's
}

func parseLine(command string, a agent.Agent) line {
	l := line{ours: command}
	if rest, starts := strings.CutPrefix(command, lineStart); starts && strings.HasSuffix(rest, lineEnd) {
		l.ours, l.theirs, l.wraps = strings.Cut(strings.TrimSuffix(rest, lineEnd), lineMiddle)
	}
	if call, flagged := strings.CutSuffix(strings.TrimSuffix(l.ours, silently), " "+agent.LineFlag); !flagged || !isOurCommand(call, a) {
		return line{theirs: command, wraps: true}
	}
	return l
}

// lineSetting returns the status line's object and its command, either of which may be nil.
func (s settings) lineSetting() (object, command *hujson.Value) {
	if s.agent.Hooks.StatusLine == nil {
		return nil, nil
	}
	object = member(&s.root, s.agent.Hooks.StatusLine.Setting)
	return object, member(object, "command")
}

// hasLine reports whether text has a status line that calls us.
func hasLine(text string, a agent.Agent) bool {
	s, err := parseSettings(text, a)
	if err != nil {
		return false
	}
	_, command := s.lineSetting()
	return parseLine(stringOf(command), a).ours != ""
}

// SetStatusLine has an Install also put us into a's status line, or take us out of it. a must have a StatusLine.
func (c *Change) SetStatusLine(a agent.Agent, data string, on bool) error {
	s, err := parseSettings(c.after.text, a)
	switch {
	case err != nil:
	case on:
		err = s.addLine(append(Command(a, data), agent.LineFlag))
	default:
		s.dropLine()
	}
	if err = errors.Join(err, s.err); err == nil {
		c.after.text = s.String()
	}
	return c.describe(err)
}

func (s settings) addLine(args []string) error {
	name := s.agent.Hooks.StatusLine.Setting
	if err := expect(&s.root, name, '{', "an object"); err != nil {
		return err
	}
	alone := shellCommand(args, s.agent.Hooks, runtime.GOOS)
	object, command := s.lineSetting()
	if object == nil {
		s.set(&s.root, name, `{"type": "command", "command": `+quote(alone)+`}`)
		return nil
	}
	if command == nil || command.Value.Kind() != '"' || stringOf(member(object, "type")) != "command" {
		return fmt.Errorf("its %q is not a command", name)
	}
	switch l, call := parseLine(stringOf(command), s.agent), shellquote.Join(args...); {
	case l.ours == alone, l.ours == call:
	case !l.wraps:
		s.set(object, "command", quote(alone))
	case runtime.GOOS == "windows":
		return fmt.Errorf("on Windows, whowaits cannot share the %q with a command of yours", name)
	default:
		s.set(object, "command", `"`+escaped(lineStart+call+lineMiddle)+s.theirsAsWritten(command, l)+escaped(lineEnd)+`"`)
	}
	return nil
}

func (s settings) dropLine() {
	object, command := s.lineSetting()
	switch l := parseLine(stringOf(command), s.agent); {
	case l.ours == "":
	case l.wraps:
		s.set(object, "command", `"`+s.theirsAsWritten(command, l)+`"`)
	default:
		s.drop(&s.root, object)
	}
}

// theirsAsWritten returns the user's command with the escapes that the file has, unless the file has been written anew.
func (s settings) theirsAsWritten(command *hujson.Value, l line) string {
	text := s.text[command.StartOffset+1 : command.EndOffset-1]
	if l.ours == "" {
		return text
	}
	text, starts := strings.CutPrefix(text, escaped(lineStart+l.ours+lineMiddle))
	text, ends := strings.CutSuffix(text, escaped(lineEnd))
	if !starts || !ends {
		return escaped(l.theirs)
	}
	return text
}

// escaped returns text as it stands between a JSON string's quotes.
func escaped(text string) string {
	quoted := quote(text)
	return quoted[1 : len(quoted)-1]
}

// dropAll is dropHooks, with the status line too.
func dropAll(text string, a agent.Agent) (_ string, moves bool, _ error) {
	if hasLine(text, a) {
		s, _ := parseSettings(text, a) // hasLine has parsed it
		s.dropLine()
		text = s.String()
	}
	return dropHooks(text, a)
}

// InspectLine reads whether a's status line calls us, and changes nothing. a must have a StatusLine.
func InspectLine(a agent.Agent, data string) Finding {
	run := `run "whowaits setup ` + shellquote.Join(a.Key()) + ` --status-line"`
	change, err := plan(a, data)
	if err == nil && !hasLine(change.before.text, a) {
		return Finding{NotInstalled, "not set up, so its usage windows and context are not known", "to see them, " + run}
	}
	if err == nil {
		err = change.SetStatusLine(a, data, true)
	}
	if err != nil {
		return Finding{Unreadable, err.Error(), "correct that file, then " + run}
	}
	if !change.Empty() {
		return Finding{Outdated, "set up in " + change.Path + ", but for another data folder", run}
	}
	if _, err := exec.LookPath(Program(data)); err != nil {
		return Finding{Outdated, "set up, but " + Program(data) + " is missing or cannot be run", run}
	}
	s, _ := parseSettings(change.before.text, a) // hasLine has parsed it
	if finding := s.obstacle(); finding.State == SwitchedOff {
		return finding
	}
	return Finding{State: Installed, Detail: "set up in " + change.Path}
}

package codex

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"whowaits/internal/agent/codex/script"
	"whowaits/internal/session"
)

// In code mode the model calls only scriptTool, with JavaScript that calls the real tools. Of
// those a rollout has no start, and an ending for some. So a call that the script is certain to
// make is shown as soon as it is due, and takes its result from its ending or else from the script's
// output. Any other is shown when its ending comes.
const (
	scriptTool = "exec"
	// waitTool gives the rest of the output of a script that was still running.
	waitTool = "wait"
	// pollTool does the same for a command, and can type into it.
	pollTool = "write_stdin"
	// scriptedID begins the id in the ending of a call that a script made.
	scriptedID = "exec-"
)

// Bounds on a parser's state.
const (
	mostScripts = 8
	mostOpen    = 64
)

// toolClass sorts tools by the ending that they leave.
type toolClass int

const (
	otherTools toolClass = iota // none, or one without the output
	commands                    // only with parser.CommandEvents
	patches
	serverTools
)

// runningScript is a script whose output has not come.
type runningScript struct {
	ID     string
	Cell   string // by which the model waits for it
	WaitID string // of the call that does
	// Source is kept until a call is shown, to stand for the script if it fails before that.
	Source  string
	Shown   int
	Open    []scriptCall // shown, with no result
	Planned []scriptCall // not yet due
	Printed string       // before it ended
	// Processes counts the shown calls that give a command's result. Unordered says
	// that the script may print those as they come.
	Processes int
	Unordered bool
}

// scriptCall is a call that is written in a script. It has its Tool and Input until it is shown, and then an ID.
type scriptCall struct {
	_           struct{} `cbor:",toarray"`
	ID          string
	Tool, Input string
	Class       toolClass
	Key         uint64 // what its ending is known by
	Stage       int
	Process     int  // its place among the script's Processes, from 1; zero if it is none
	Failed      bool // its result has said so
}

func (p *parser) startScript(r *record, id, source string) {
	s := &runningScript{ID: held(id), Source: held(source), Planned: p.plan(source)}
	s.Unordered = strings.Contains(source, "async") || strings.Contains(source, ".then(")
	p.Scripts = append(p.Scripts[max(len(p.Scripts)-mostScripts+1, 0):], s)
	p.showStage(r, s)
	size := 0
	for _, c := range s.Planned {
		size += len(c.Input) + 32
	}
	if size > mostHeld {
		p.show(r, s, len(s.Planned))
	}
}

// plan returns the calls that are shown from the script's text.
func (p *parser) plan(source string) (planned []scriptCall) {
	opaque := false
	calls := script.Calls(source)
	for _, found := range calls {
		c, literal := planCall(found)
		switch {
		case literal && found.Certain:
		case c.Class == otherTools && found.Tool == calls[0].Tool && (found.Argument != nil || len(planned) == 0):
			// Such as a poll in a loop. The script's output is its own.
		case c.Class != commands || p.CommandEvents:
			continue
		case literal: // no ending will tell of it
		case opaque:
			continue
		default:
			opaque = true
			c.Tool, c.Input = scriptTool, session.Clean(source)
		}
		planned = append(planned, c)
	}
	return planned
}

// planCall also reports whether the script spells out the command or the patch.
func planCall(found script.Call) (c scriptCall, literal bool) {
	c = scriptCall{Tool: session.Clean(found.Tool), Stage: found.Stage}
	text, isText := found.Argument.(string)
	fields, _ := found.Argument.(map[string]any)
	if isText {
		c.Input = session.Clean(text)
	} else if fields != nil {
		c.Input = encode(fields)
	}
	switch {
	case tools[c.Tool] == session.ActionCommand:
		line, _ := fields["cmd"].(string)
		if line == "" {
			line, _ = fields["command"].(string)
		}
		c.Class, c.Key = commands, session.KeyOf(line)
		if strings.HasPrefix(line, "apply_patch") { // Codex applies it itself
			c.Class, c.Key = patches, 0
		}
		return c, line != ""
	case tools[c.Tool] == session.ActionEdit:
		c.Class = patches
		return c, c.Input != ""
	case strings.HasPrefix(c.Tool, "mcp__"):
		c.Class, c.Key = serverTools, session.KeyOf(c.Input)
	default:
		c.Key = session.KeyOf(c.Tool)
	}
	return c, true
}

// encode returns JSON with sorted keys, so that equal values give equal texts.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it fails only for an infinite number, and then writes nothing
	return strings.TrimSuffix(out.String(), "\n")
}

// showStage shows the planned calls that run next.
func (p *parser) showStage(r *record, s *runningScript) {
	n := 0
	for n < len(s.Planned) && s.Planned[n].Stage == s.Planned[0].Stage {
		n++
	}
	p.show(r, s, n)
}

// show adds the first n planned calls.
func (p *parser) show(r *record, s *runningScript, n int) {
	for _, c := range s.Planned[:n] {
		c.ID = s.ID
		if s.Shown > 0 {
			c.ID += "." + strconv.Itoa(s.Shown+1)
		}
		p.add(r, freeformCall(c.ID, c.Tool, c.Input))
		if tools[c.Tool] == session.ActionCommand || c.Tool == pollTool {
			s.Processes++
			c.Process = s.Processes
		}
		c.Tool, c.Input = "", ""
		s.Open = append(s.Open[max(len(s.Open)-mostOpen+1, 0):], c)
		s.Shown, s.Source = s.Shown+1, ""
	}
	s.Planned = s.Planned[n:]
}

// find returns the index of the first open call that fits, or -1. If that is a planned
// one, the script has come that far.
func (p *parser) find(r *record, s *runningScript, fits func(scriptCall) bool) int {
	if !slices.ContainsFunc(s.Open, fits) {
		p.show(r, s, slices.IndexFunc(s.Planned, fits)+1)
	}
	return slices.IndexFunc(s.Open, fits)
}

// take is find for a call that is about to get its result.
func (p *parser) take(r *record, s *runningScript, fits func(scriptCall) bool) (id string, found bool) {
	i := p.find(r, s, fits)
	if i < 0 {
		return "", false
	}
	id = s.Open[i].ID
	s.Open = slices.Delete(s.Open, i, i+1)
	return id, true
}

package codex

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// waitFor reports whether a call waits for a script, and notes which.
func (p *parser) waitFor(id, tool, arguments string) bool {
	if tool != waitTool || !agent.ValidObject(arguments) {
		return false
	}
	cell := gjson.Get(arguments, "cell_id")
	for _, s := range p.Scripts {
		if s.Cell == cell.String() {
			s.WaitID = held(id)
		}
	}
	return cell.Exists()
}

// scriptOutput reads the output of a script's call, or of a wait for it.
func (p *parser) scriptOutput(r *record, s *runningScript, output gjson.Result) {
	text, said := readOutput(output)
	state, printed := "", text
	if strings.HasPrefix(text, "Script ") {
		state, _, _ = strings.Cut(text, "\n")
		_, printed, _ = strings.Cut(text, "\nOutput:\n")
		printed = strings.TrimPrefix(printed, "\n")
	}
	printed = s.Printed + printed
	cell, running := strings.CutPrefix(state, "Script running with cell ID ")
	if running || state == "" && r.payload.Get("name").Exists() { // the latter is a note from the script
		s.Cell, s.Printed = cmp.Or(held(cell), s.Cell), held(printed)
		return
	}
	p.Scripts = slices.DeleteFunc(p.Scripts, func(other *runningScript) bool { return other == s })
	switch {
	case state == "Script terminated": // by the model, which had seen enough
		p.settle(r, s, cmp.Or(printed, state))
	case state == "" && strings.Contains(text, "aborted by user") && said != succeeded && len(s.Open) > 0:
		for _, c := range s.Open {
			p.leave(r, c, session.Message{Text: printed, Failed: true})
		}
	case state == "Script failed", state == "" && said != succeeded:
		p.scriptFailed(r, s, printed)
	default:
		p.show(r, s, len(s.Planned))
		p.settle(r, s, printed)
	}
}

// scriptFailed gives the failure to the call that the script had come to, or else to the script.
func (p *parser) scriptFailed(r *record, s *runningScript, printed string) {
	if s.Source != "" {
		s.Planned = []scriptCall{{Tool: scriptTool, Input: s.Source}}
		p.show(r, s, 1)
	}
	_, cause, _ := strings.Cut(printed, "Script error:\n")
	culprit := max(p.find(r, s, func(c scriptCall) bool { return c.Class == patches && agent.HasPrefix(cause, "apply_patch", "patch ") }), 0)
	for i, c := range s.Open {
		if i == culprit {
			p.leave(r, c, session.Message{Text: printed, Failed: true})
		} else {
			p.leave(r, c, session.Message{Text: "The script failed, and gave no output for this call."})
		}
	}
	if len(s.Open) == 0 {
		p.notice(r, "The script failed: "+cmp.Or(cause, printed))
	}
}

// leave gives a result to a call whose script is over. A command may run on, even after Esc.
func (p *parser) leave(r *record, c scriptCall, result session.Message) {
	result.Kind, result.CallID = session.Result, c.ID
	switch {
	case result.Failed:
	case c.Class == commands:
		result.Action = &session.Action{Kind: session.ActionCommand, Unconfirmed: true}
	case c.Class == patches && p.CommandEvents: // one that was applied has left an ending
		result.Action = &session.Action{Kind: session.ActionEdit, Unconfirmed: true}
	}
	p.add(r, result)
	if c.Class == commands && p.CommandEvents {
		c.Failed = result.Failed
		p.Outlasting = append(p.Outlasting[max(len(p.Outlasting)-mostOpen+1, 0):], c)
	}
}

// settle gives what a script printed to its calls that have no result.
func (p *parser) settle(r *record, s *runningScript, printed string) {
	var results []gjson.Result
	if len(s.Open) > 0 && !s.Unordered {
		results = commandResults(printed)
	}
	// A call that Codex refuses leaves no ending, but the script may catch the error and print it.
	refused := map[toolClass]int{}
	if len(s.Open) > 0 && p.CommandEvents {
		refused[commands] = strings.Count(printed, "exec_command failed")
		refused[patches] = strings.Count(printed, "apply_patch verification failed") + strings.Count(printed, "patch rejected")
	}
	for i, c := range s.Open {
		m := session.Message{Kind: session.Result, CallID: c.ID, Text: printed}
		exited := false
		switch {
		case c.Process > 0 && len(results) == s.Processes:
			result := results[c.Process-1]
			code := result.Get("exit_code")
			m.Text, exited = result.Get("output").Str, code.Type == gjson.Number
			// A poll's exit code is that of a command, whose own ending may have told it.
			m.Failed = code.Int() != 0 && (c.Class == commands || !p.CommandEvents)
			if m.Failed && m.Text == "" {
				m.Text = "Exit code: " + code.String()
			}
		case refused[c.Class] > 0:
			refused[c.Class]--
			m.Failed, exited = true, true
		case i < len(s.Open)-1:
			m.Text = "The script's output is with its last call."
		}
		if exited {
			p.add(r, m)
		} else {
			p.leave(r, c, m)
		}
	}
}

// commandResults returns the objects that commands gave a script, if those are all that it printed.
func commandResults(printed string) (results []gjson.Result) {
	if !agent.HasPrefix(printed, "{", "[") {
		return nil
	}
	for decoder := json.NewDecoder(strings.NewReader(printed)); decoder.More(); {
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return nil
		}
		for _, result := range gjson.ParseBytes(value).Array() {
			if result.Get("wall_time_seconds").Exists() {
				results = append(results, result)
			} else if result.Raw != "{}" { // which is what a patch gives
				return nil
			}
		}
	}
	return results
}

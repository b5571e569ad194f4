package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// warmUp is what versions 2.0 and early 2.1 told subagents at each start, to fill a cache.
const warmUp = "Warmup"

// user reads a user record. Few of those hold a person's words.
func (p *parser) user(r *record, b *session.Batch) {
	p.touch(r, b)
	var content gjson.Result
	agent.Pick(r.message, "content", &content)
	command := p.Command
	p.Command = ""
	if p.results(r, b, content) {
		return
	}
	text := spoken(content)
	if opensBranch(r, text) {
		p.followTree(r, b)
	}
	switch {
	case r.compactSummary && text != "":
		b.Anchor(session.KeyOf(r.uuid))
		p.notice(r, b, text)
	case agent.Blank(text):
	case r.meta && !sentByOthers(r.origin, text):
		p.injected(r, b, text, command)
	case !isPerson(r.origin) || r.promptSource == "system":
		p.report(r, b, text)
	case agent.HasPrefix(text, "<command-name>", "<command-message>"):
		p.slashCommand(r, b, text)
	case r.promptSource == "typed" || r.promptSource == "queued": // whatever it looks like
		p.prompt(r, b, text)
	default:
		p.unlabelled(r, b, text)
	}
}

// unlabelled reads a user record that does not say who wrote it.
func (p *parser) unlabelled(r *record, b *session.Batch, text string) {
	switch {
	case agent.HasPrefix(text, "[Request interrupted by user"):
		p.aside(r, b, "Interrupted by the user", nil)
		if p.Turn.Answered || !p.Turn.Overtook {
			p.endTurn(r, b, session.Cancelled)
		}
		p.Turn.Overtook, p.Turn.Launching = false, false
	case agent.HasPrefix(text, "<local-command-", "Caveat: The messages below were generated"):
		p.localCommand(r, b, text)
	case isReport(text):
		p.report(r, b, text)
	case isBuiltIn(text) || r.promptSource == "" && unknownCommand.MatchString(text):
		p.aside(r, b, text, nil)
	case text == warmUp && r.sidechain && !p.subagent:
	default:
		b.Details.Merge(session.Details{Helper: text == warmUp && p.subagent && !p.Begun})
		p.prompt(r, b, text)
	}
}

// report shows what a program, or another session, told this one.
func (p *parser) report(r *record, b *session.Batch, text string) {
	if p.subagent && !r.meta && isRelayed(text) { // a teammate gets its tasks so
		p.prompt(r, b, reportText(text))
	} else {
		p.notice(r, b, reportText(text))
	}
}

// slashCommand reads the record of a command. One that the model is to carry out has its message
// first, and an expansion follows. One that Claude Code runs itself has its name first.
func (p *parser) slashCommand(r *record, b *session.Batch, markup string) {
	typed := commandLine(markup)
	switch {
	case p.Turn.Launching: // the call shows it
	case typed == "" || isBuiltIn(typed):
		p.localCommand(r, b, markup)
	case agent.HasPrefix(markup, "<command-message>"):
		p.prompt(r, b, typed)
	default:
		p.localCommand(r, b, markup)
		p.Command = session.Cut(session.Clean(typed), maxKept)
	}
}

// injected reads text that Claude Code gave the model unseen. command is parser.Command as it stood before.
func (p *parser) injected(r *record, b *session.Batch, text, command string) {
	reply, isReply := strings.CutPrefix(text, "Stop hook feedback:\n"+replyLead)
	switch {
	case isReply:
		p.prompt(r, b, reply)
	case isReport(text):
	case command != "": // it expands, so it was not one of Claude Code's own
		if last := len(p.Held) - 1; last >= 0 && p.Held[last].Text == command {
			p.Held = p.Held[:last]
		}
		p.prompt(r, b, command)
	case p.subagent && !p.Begun: // a skill that runs in a subagent is its whole brief
		p.prompt(r, b, text)
	}
}

// localCommand shows a command that Claude Code ran itself, or its output.
func (p *parser) localCommand(r *record, b *session.Batch, markup string) {
	p.Command = ""
	if typed := commandLine(markup); typed != "" {
		p.aside(r, b, typed, nil)
		p.Turn.Commanded = false // the next output is this one's
	} else if !agent.HasPrefix(markup, "Caveat: ") {
		p.aside(r, b, untag(markup), nil)
	}
	// A skill that runs in a subagent leaves only its output here.
	if p.Turn.Commanded && !p.Turn.Answered && agent.HasPrefix(markup, "<local-command-std") {
		p.endTurn(r, b, session.Completed)
	}
}

func (p *parser) prompt(r *record, b *session.Batch, text string) {
	kind, shown := session.Prompt, false
	if p.subagent || r.sidechain {
		kind = session.Brief
	}
	if p.leads(r) {
		// Claude Code has no record for a turn cancelled before its first token.
		overtook := p.InTurn && p.Turn.Answered && r.promptSource == "queued" || p.Turn.Overtook && !p.Turn.Answered
		p.startTurn(r, b, text)
		p.notePrompt(r)
		p.Turn.Overtook, p.Turn.Commanded = overtook, commandName(text) != ""
		shown = p.Queue.opened(text, r.at) || slices.Contains(p.Queue.Attached, session.KeyOf(r.uuid))
		p.showRemoved(r, b)
	}
	b.Anchor(session.KeyOf(r.uuid))
	if !shown {
		p.add(r, b, r.uuid, session.Message{Kind: kind, Text: text})
	}
	if !r.meta {
		p.notice(r, b, attachedFiles(r.message.Get("content")))
	}
}

// results adds the tool results in content, and reports whether there were any.
func (p *parser) results(r *record, b *session.Batch, content gjson.Result) (found bool) {
	if !content.IsArray() {
		return false
	}
	beside := false
	for block := range agent.Items(content) {
		kind, m := readResult(block)
		if kind != "tool_result" {
			beside = true
			continue
		}
		if !found && !m.Failed { // a record with such details has only one result
			m.Action = applied(r.toolResult)
			if slices.Contains(p.BackedUp, session.KeyOf(r.parent.Str)) {
				agent.MarkExisting(m.Action)
			}
		}
		found = true
		p.add(r, b, r.uuid, m)
		if name := spillName(m.Text); name != "" {
			b.Spills = append(b.Spills, session.Spill{Message: len(b.Messages) - 1, Name: name})
		}
		if strings.HasPrefix(m.Text, "Launching skill: ") || strings.HasPrefix(m.Text, "Launching command: ") {
			p.Turn.Launching = true
		}
	}
	if found && beside { // such as what the user added to an approval
		if text := strings.TrimSpace(spoken(content)); text != "Tool loaded." {
			p.notice(r, b, text)
		}
	}
	return found
}

package opencode

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// prompt reads a user message. Its parts are written after it, one by one, so it
// is done once it has words or is followed by another.
func (p *pass) prompt(later []position) error {
	var words []string
	err := p.parts(func(_ string, part gjson.Result) bool {
		switch part.Get("type").Str {
		case "text":
			if text := part.Get("text").Str; !part.Get("synthetic").Bool() && !part.Get("ignored").Bool() && !agent.Blank(text) {
				words = append(words, text)
			}
		case "subtask":
			words = append(words, part.Get("prompt").Str)
		case "file":
			words = withAttachment(words, part)
		case "compaction":
			p.Compacting, p.Taken.Done = part.Get("auto").Bool(), true
		case "agent":
		default:
			p.batch.Unknown++
		}
		return true
	})
	switch text := strings.Join(words, "\n"); {
	case err != nil:
		return err
	case text == "":
	case p.Taken.Done:
		p.add(session.Message{Kind: session.Notice, Text: text}) // the rest of a prompt that we read as it was written
	default:
		p.submit(text)
	}
	p.Taken.Done = p.Taken.Done || len(words) > 0 || len(later) > 0
	return nil
}

// withAttachment adds a file's placeholder to a prompt's words, which themselves name a text file.
func withAttachment(words []string, file gjson.Result) []string {
	if mime := file.Get("mime").Str; mime != "text/plain" && mime != "application/x-directory" {
		return append(words, agent.Attachment(mime))
	}
	return words
}

func (p *pass) submit(text string) {
	dropped := !p.InTurn && p.At.Created < p.Ended && p.Outcome != session.Completed
	if queued := p.InTurn && p.At.Created < p.Responded; !queued {
		p.startTurn()
	}
	p.addPrompt(text)
	if dropped { // it was queued behind a turn that was stopped, and is not run
		p.endTurn(p.Ended, p.Outcome, 0)
	}
}

func (p *pass) addPrompt(text string) {
	if p.session.details.ParentID != "" {
		// No anchor: subagents that are launched together may share brief and date.
		p.add(session.Message{Kind: session.Brief, Text: text})
	} else {
		p.batch.Anchor(p.add(session.Message{Kind: session.Prompt, Text: text}).Key)
	}
}

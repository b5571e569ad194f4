package claude

import (
	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// A rewind writes no record. It shows when the user's next input follows the same record as an earlier
// prompt does. Other branches of parentUuid mean nothing: parallel calls and late hooks make them too.

// notePrompt remembers a prompt as a place that the user can go back to.
func (p *parser) notePrompt(r *record) {
	if r.parent.Exists() && !p.subagent {
		prompt, _ := p.Prompted.At(r.parent.Raw)
		*prompt = session.KeyOf(r.uuid)
	}
}

// opensBranch reports whether a user record can be the first that is written after a rewind.
func opensBranch(r *record, text string) bool {
	if r.meta {
		return agent.HasPrefix(text, "<local-command-caveat>")
	}
	return !r.compactSummary && !agent.HasPrefix(text, "[Request interrupted by user")
}

// followTree adds a notice if r takes the place of an earlier prompt. Older versions begin a
// chain anew for other reasons, so only a prompt that is known to be typed can replace the first.
func (p *parser) followTree(r *record, b *session.Batch) {
	if r.sidechain || r.parent.Str == "" && r.promptSource != "typed" {
		return
	}
	if prompt := p.Prompted.Find(r.parent.Raw); prompt != nil && *prompt != session.KeyOf(r.uuid) {
		*prompt = session.KeyOf(r.uuid)
		p.notice(r, b, "Conversation rewound")
	}
}

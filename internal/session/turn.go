package session

import (
	"slices"
	"strings"
)

// maxOpenCalls bounds Turn.Open against transcripts that never record results.
const maxOpenCalls = 32

// Turn is the state of the latest turn in a transcript.
type Turn struct {
	Started Time `json:"started,omitempty"`
	Ended   Time `json:"ended,omitempty"`
	Running bool `json:"running,omitempty"`
	// Answered says that the model has produced something in this turn.
	Answered bool `json:"answered,omitempty"`
	// Resumed is the time of the latest tool result, after which the agent
	// went back to work.
	Resumed   Time       `json:"resumed,omitempty"`
	Outcome   Outcome    `json:"outcome,omitempty"`
	ResetAt   Time       `json:"reset_at,omitempty"`
	LastWords string     `json:"last_words,omitempty"`
	Open      []OpenCall `json:"open,omitempty"` // oldest first

	// AsideEnded is when the latest call that was AskingAside got its result.
	AsideEnded Time `json:"aside_ended,omitempty"`
	// Heard is the time of a running turn's latest record.
	Heard   Time          `json:"heard,omitempty"`
	Failing []FailingCall `json:"failing,omitempty"` // latest last

	// Context outlasts the turn: Record.Apply carries it over.
	Context ContextFill `json:"context,omitzero"`
}

// OpenCall is a tool call that has no result yet.
type OpenCall struct {
	ID      string   `json:"id"`
	At      Time     `json:"at,omitempty"`
	Summary string   `json:"summary"`
	Purpose Purpose  `json:"purpose,omitempty"`
	Options []string `json:"options,omitempty"`
	Action  *Action  `json:"action,omitempty"` // in brief
	Digest  uint32   `json:"digest,omitempty"` // see FailingCall
}

// Follow advances t by one message. Only a prompt or a TurnStart opens a turn,
// so that records which trail a finished turn do not revive it.
func (t *Turn) Follow(m *Message) {
	switch m.Kind {
	case TurnStart:
		if m.Purpose == Retrying && t.Started != 0 {
			*t = Turn{Started: t.Started, Running: true, Answered: t.Answered, Resumed: m.At}
		} else {
			*t = Turn{Started: m.At, Running: true}
		}
	case Prompt, Brief:
		// A prompt that follows output, with no call open, ends a turn that was
		// abandoned without a record.
		if !t.Running || t.Answered && len(t.Open) == 0 && m.Purpose != Steering {
			*t = Turn{Started: m.At, Running: true}
		}
	case Reply:
		t.Answered, t.LastWords = true, Ending(m.Text)
	case APIError:
		t.Answered, t.LastWords = true, opening(m.Text)
	case Thinking:
		t.Answered = true
	case Call:
		t.Answered = true
		if t.Running && len(t.Open) < maxOpenCalls && m.Purpose != Reported {
			t.Open = append(slices.Clip(t.Open), OpenCall{
				ID: m.CallID, At: m.At, Summary: Summarize(m), Purpose: m.Purpose, Options: m.Options, Action: m.Action.Brief(), Digest: digestOf(m),
			})
		}
	case Result:
		if i := slices.IndexFunc(t.Open, func(c OpenCall) bool { return c.ID == m.CallID }); i >= 0 {
			if t.Open[i].Purpose == AskingAside {
				t.AsideEnded = m.At
			}
			t.noteResult(&t.Open[i], m.Failed)
			t.Open = slices.Concat(t.Open[:i], t.Open[i+1:])
			t.Resumed = m.At
		}
	case TurnEnd:
		t.Running, t.Ended, t.Outcome, t.ResetAt, t.Open = false, m.At, m.Outcome, m.ResetAt, nil
		t.Heard, t.Failing = 0, nil
	}
	if t.Running {
		t.Heard = max(t.Heard, m.At)
	}
}

// followAll is Follow for each of messages. It finds the ending of the last reply alone, which replaces any other.
func (t *Turn) followAll(messages []Message) {
	last := len(messages) - 1
	for last >= 0 && messages[last].Kind != Reply {
		last--
	}
	for i := range messages {
		if m := &messages[i]; m.Kind == Reply && i < last {
			t.Follow(&Message{Kind: Reply, At: m.At})
		} else {
			t.Follow(m)
		}
	}
}

// opening returns the first paragraph of an error, or more if that is only a
// heading or a word.
func opening(text string) string {
	const tooShort = 20
	if first, _, _ := strings.Cut(text, "\n\n"); len(first) > tooShort {
		text = first
	}
	return Excerpt(text, SummaryLength)
}

// Summarize puts a call on one line, such as "Bash: npm test". A plan goes by its first line.
func Summarize(call *Message) string {
	switch {
	case call.Action != nil && strings.TrimSpace(call.Action.Plan) != "":
		title, _, _ := strings.Cut(strings.TrimSpace(call.Action.Plan), "\n")
		return Excerpt("Plan: "+strings.TrimPrefix(strings.TrimLeft(title, "# "), "Plan: "), SummaryLength)
	case call.Action != nil && call.Action.Kind == ActionTodo && call.Action.Summary != "":
		return Excerpt("To-do list: "+call.Action.Summary, SummaryLength)
	case call.Text == "":
		return Excerpt(call.Tool, SummaryLength)
	case call.Purpose == Asking || call.Purpose == AskingAside:
		return Excerpt(call.Text, SummaryLength)
	default:
		return Excerpt(call.Tool+": "+call.Text, SummaryLength)
	}
}

package hook

import (
	"cmp"
	"fmt"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// Bounds against an agent that never ends what it begins.
const (
	maxAsks      = 32
	maxSubagents = 256
	maxOptions   = 16
	maxCommand   = 2000
)

// thread is what one process has told its hooks of one session.
type thread struct {
	Says session.Observation `json:"says"`

	// InTurn says that the agent itself is in a turn, and Woken that it is about
	// to be: a subagent has finished, and it will read the result.
	InTurn bool `json:"in_turn,omitempty"`
	Woken  bool `json:"woken,omitempty"`
	// Reported says that a subagent finished in this turn, so another may follow unprompted.
	Reported bool `json:"reported,omitempty"`
	// Ending is how the turn will have ended once all is quiet.
	Ending    ending   `json:"ending,omitzero"`
	Subagents []string `json:"subagents,omitempty"`
	Asks      []ask    `json:"asks,omitempty"` // oldest first
	LastTool  request  `json:"last_tool,omitzero"`
	// Stoppable says that hooks are the way to stop it, and Stopping that the user has stopped the turn with this id.
	Stoppable bool   `json:"stoppable,omitempty"`
	Stopping  bool   `json:"stopping,omitempty"`
	Turn      string `json:"turn,omitempty"`
	// Attended says that its turns wait for a reply in away mode.
	Attended bool `json:"attended,omitempty"`
	// ReplyTo is the id of the askFile of a hook that has waited for a reply to the finished turn.
	ReplyTo string `json:"reply_to,omitempty"`
	// Stops counts the turns that have ended since the last prompt in the terminal, or tool call.
	Stops int `json:"stops,omitempty"`
	// Removed says that the session's history is destroyed, so no more text is kept of it.
	Removed bool `json:"removed,omitempty"`
}

type ending struct {
	Outcome session.Outcome `json:"outcome,omitempty"`
	Unsure  bool            `json:"unsure,omitempty"`
	Words   string          `json:"words,omitempty"`
	ResetAt session.Time    `json:"reset_at,omitempty"`
}

type ask struct {
	request
	Asker string       `json:"asker,omitempty"` // a subagent, or empty for the agent itself
	At    session.Time `json:"at"`
	Offer string       `json:"offer,omitempty"` // its id, if a hook has waited on it
}

// follow advances t by an event that happened at now.
func (t *thread) follow(e *event, now session.Time) {
	was := t.Says.Status
	wasBusy := t.busy()
	if e.Subagent == "" {
		t.followAgent(e, now)
	} else {
		t.followSubagent(e, now)
	}
	says := &t.Says
	says.Reason, says.Ask, says.Background = "", nil, t.Woken || len(t.Subagents) > 0
	says.TakesStops = t.Stoppable && t.InTurn
	switch {
	case t.busy():
		t.ReplyTo = ""
		if !wasBusy {
			says.Started = now
		}
		says.Status, says.Ended = session.Working, 0
		t.tell(ending{})
	case wasBusy || e.Kind == agent.Stopped && e.Subagent == "":
		// A Stop after the turn is over corrects or adds to what was said of it.
		says.Status = session.Idle
		if t.Ending.Outcome != "" {
			says.Ended = now
			t.tell(t.Ending)
		}
	case e.Kind == agent.Launched || e.Kind == agent.Rested || was == session.Blocked:
		says.Status = session.Idle
	}
	if len(t.Asks) > 0 && (t.busy() || t.Asks[0].Reason == session.Dialog) {
		says.Status, says.Reason, says.Ask = session.Blocked, t.Asks[0].Reason, t.asking()
		says.At = max(says.At, t.Asks[0].At)
	}
	if says.Status != was {
		says.At = now
	}
}

// asking returns what is being asked. No event says which of several asks is on
// the screen, so it names them all.
func (t *thread) asking() *session.Ask {
	first := &t.Asks[0]
	shown := &session.Ask{ID: cmp.Or(first.Offer, fmt.Sprint(t.Says.PID, "-", first.At)), Kind: first.Reason, Summary: first.Summary, Options: first.Options, Action: first.Action}
	for _, other := range t.Asks[1:] {
		shown.Summary, shown.Options, shown.Action = session.Excerpt(shown.Summary+" — or — "+other.Summary, session.SummaryLength), nil, nil
	}
	if first.Summary == "" {
		return nil
	}
	return shown
}

func (t *thread) busy() bool { return t.InTurn || t.Woken || len(t.Subagents) > 0 }

func (t *thread) tell(end ending) {
	t.Says.Outcome, t.Says.Unsure, t.Says.LastWords, t.Says.ResetAt = end.Outcome, end.Unsure, end.Words, end.ResetAt
}

func (t *thread) followAgent(e *event, now session.Time) {
	end := ending{e.Outcome, e.Unsure, session.Excerpt(e.Words, session.SummaryLength), 0}
	switch e.Outcome {
	case session.Completed:
		end.Words = session.Ending(e.Words)
	case session.RateLimited:
		end.ResetAt = agent.ResetTime(e.Words, now)
	}
	work := func() { t.InTurn, t.Woken, t.Ending, t.Says.Heard = true, false, ending{}, now }
	switch e.Kind {
	case agent.Prompted:
		// The turn before may have been cancelled with no event.
		if !t.Woken && len(t.Subagents) == 0 {
			t.Says.Started, t.Says.At = now, now
		}
		work()
		t.Stops = 0
		t.withdrawAll("")
	case agent.Busy:
		work()
	case agent.ToolStarted:
		work()
		t.LastTool = trimmed(e.Request)
	case agent.Asked:
		if e.Request.Reason != session.Dialog {
			work()
		}
		t.ask(e, now)
	case agent.Answered, agent.ToolEnded:
		// These never open a turn: a command can outlive the one that started it.
		t.Stops = 0
		t.withdraw("", &e.Request)
	case agent.Refused:
		t.withdraw("", &e.Request)
		if t.InTurn {
			t.Ending = end
		}
	case agent.Stopped:
		end.Unsure = end.Unsure || t.Reported
		t.InTurn, t.Woken, t.Reported, t.Ending = false, false, false, end
		t.ReplyTo, t.Stops = "", t.Stops+1
		if e.Followup != nil && t.Stops <= e.Followup.Limit {
			t.ReplyTo = e.offerID
		}
		t.withdrawAll("")
		if e.Running != nil {
			t.Subagents = e.Running[:min(len(e.Running), maxSubagents)]
			t.Asks = slices.DeleteFunc(t.Asks, func(a ask) bool { return !slices.Contains(t.Subagents, a.Asker) })
		}
	case agent.Rested:
		if t.InTurn && t.Ending.Outcome == "" {
			t.Ending = end
		}
		t.InTurn, t.Woken = false, false
		t.withdrawAll("")
	default:
	}
}

func (t *thread) followSubagent(e *event, now session.Time) {
	known := slices.Contains(t.Subagents, e.Subagent)
	switch e.Kind {
	case agent.SubagentStarted, agent.Prompted, agent.Busy, agent.Asked:
		if !known && len(t.Subagents) < maxSubagents {
			t.Subagents = append(t.Subagents, e.Subagent)
		}
		t.Says.Heard = now
		if e.Kind == agent.Asked {
			t.ask(e, now)
		}
	case agent.Answered, agent.ToolEnded, agent.Refused:
		t.withdraw(e.Subagent, &e.Request)
	case agent.SubagentStopped, agent.Stopped, agent.Rested, agent.Exited:
		// One that never started is work of the agent's own, such as a compaction.
		if known && e.Wakes {
			t.Woken, t.Reported = !t.InTurn, t.InTurn
		}
		t.Subagents = slices.DeleteFunc(t.Subagents, func(id string) bool { return id == e.Subagent })
		t.withdrawAll(e.Subagent)
	default:
	}
}

func (t *thread) ask(e *event, now session.Time) {
	r := trimmed(e.Request)
	if r.Summary == "" {
		r.Summary, r.Options, r.Sealed = t.LastTool.Summary, t.LastTool.Options, t.LastTool.Sealed
	}
	// The same ask again takes the place of one that ended with no event.
	t.Asks = slices.DeleteFunc(t.Asks, func(a ask) bool { return a.is(e.Subagent, r.Key) && (a.Offer == "" || a.Input == r.Input) })
	if len(t.Asks) < maxAsks {
		t.Asks = append(t.Asks, ask{r, e.Subagent, now, e.offerID})
	}
}

// is reports whether a is this asker's, and has this key. An empty key fits all.
func (a *ask) is(asker, key string) bool {
	return a.Asker == asker && (key == "" || digest(a.Key) == digest(key))
}

// withdraw ends an asker's ask for this request. An answer can change a call's
// input, so where none has that input it ends all that have the key.
func (t *thread) withdraw(asker string, r *agent.Request) {
	key := session.Cut(r.Key, maxCommand)
	ends := func(a ask) bool { return a.is(asker, key) && key != "" && a.Input == r.Input }
	if !slices.ContainsFunc(t.Asks, ends) {
		ends = func(a ask) bool { return a.is(asker, key) }
	}
	t.Asks = slices.DeleteFunc(t.Asks, ends)
}

func (t *thread) withdrawAll(asker string) { t.withdraw(asker, &agent.Request{}) }

func trimmed(r agent.Request) request {
	r.Key, r.Command = session.Cut(r.Key, maxCommand), session.Cut(r.Command, maxCommand)
	r.Reason, r.Summary = cmp.Or(r.Reason, session.Permission), session.Excerpt(r.Summary, session.SummaryLength)
	r.Options = r.Options[:min(len(r.Options), maxOptions)]
	for i, option := range r.Options {
		r.Options[i] = session.Excerpt(option, session.TitleLength)
	}
	return request{Request: r}
}

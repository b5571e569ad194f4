package host

import (
	"errors"
	"testing"

	"whowaits/internal/session"
)

func TestASessionFollowsItsAgentToANewConversation(t *testing.T) {
	l := &ledger{}
	b := newBench(t, l)
	follower, err := b.Follow(b.id, 0)
	must(t, err)
	defer follower.Close()
	clearing, queued := b.say("[clear]", 0), b.say("Again [clear]", 0)
	if b.terminal(clearing).Type != "turn_complete" || b.terminal(queued).Type != "turn_complete" {
		t.Error("a prompt failed")
	}
	state, err := b.Status(b.id)
	must(t, errors.Join(err, b.Flush(t.Context())))
	var links []string
	for _, m := range l.messages {
		if m.Link != nil {
			links = append(links, m.Link.SessionID)
		}
	}
	if len(links) != 4 || links[1] != b.id || links[2] != state.ID || links[3] != links[0] || b.Hosts(b.id) || !b.Hosts(state.ID) {
		t.Fatalf("%s became %s, with links to %q", b.id, state.ID, links)
	}
	progress := follower.Read()
	if said := progress.Turns[0].Messages; progress.Ending == nil || len(progress.Turns) != 1 || said[len(said)-1].Link.SessionID != links[0] {
		t.Errorf("a follower of the first read %+v", progress)
	}
	if _, err := b.Follow(b.id, 0); !errors.Is(err, session.ErrNotFound) {
		t.Errorf("following the first gave %v", err)
	}

	b.Retire(t.Context(), b.id)()
	if !b.Hosts(state.ID) {
		t.Error("archiving the first closed the last")
	}
	must(t, b.Close(t.Context(), b.id, ""))
	if _, err := b.Status(b.id); !errors.Is(err, session.ErrNotFound) || b.Hosts(state.ID) {
		t.Errorf("after a close by the first id, its status gave %v", err)
	}
}

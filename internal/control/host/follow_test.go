package host

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

func TestAFollowerReadsWhatChanged(t *testing.T) {
	s := &hosted{host: &Host{}}
	follower := &Follower{Subscription: &Subscription{session: s}}
	s.recorder.begin("p", "Go", 1)
	for _, step := range []struct {
		update string
		want   []string
	}{
		{`{"sessionUpdate":"user_message_chunk","content":{"type":"text","text":"Go"}}`, []string{"1 prompt Go"}},
		{`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"On"}}`, []string{"2 reply On"}},
		{`{"sessionUpdate":"agent_message_chunk","content":7}`, []string{"2 reply On"}},
		{`{"sessionUpdate":"tool_call","toolCallId":"c","title":"Shell"}`, []string{"2 reply On", "3 call Shell"}},
		{`{"sessionUpdate":"tool_call_update","toolCallId":"c","status":"in_progress"}`, []string{"3 call Shell"}},
		{`{"sessionUpdate":"plan"}`, nil},
		{`{"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed","title":"ls","rawOutput":"a"}`, []string{"3 call ls", "4 result a"}},
	} {
		s.recorder.follow(parseUpdate(gjson.Parse(step.update)), 2)
		var got []string
		for _, m := range follower.Read().Turns[0].Messages {
			got = append(got, fmt.Sprint(m.ID, " ", m.Kind, " ", m.Text))
		}
		if !slices.Equal(got, step.want) {
			t.Errorf("after %s: got %q, want %q", step.update, got, step.want)
		}
	}

	s.recorder.write(session.Message{Kind: session.Result, Text: strings.Repeat("x", maxShownBytes)})
	s.recorder.end(session.Message{Kind: session.TurnEnd, At: 3}, nil)
	if p := follower.Read(); len(p.Turns) > 0 || p.Running != "" || s.recorder.shown.bytes != 0 {
		t.Errorf("a turn that is too large is still followed, as %q", p.Running)
	}
}

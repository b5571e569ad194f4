package host

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

func TestAHostedCallHasItsDiffWheneverThatComes(t *testing.T) {
	const content = `"content":[{"type":"diff","path":"f","oldText":"a","newText":"a\nb"}]`
	want := []session.FileEdit{{Path: "f", Hunks: []session.Hunk{{Lines: " a\n+b\n"}}}}
	for on, updates := range map[session.Kind][2]string{
		session.Call:   {content, content},
		session.Result: {`"locations":[{"path":"f"}]`, content},
	} {
		var s recorder
		s.followCall(gjson.Parse(`{"toolCallId":"1","kind":"edit","status":"in_progress",`+updates[0]+`}`), 1)
		s.followCall(gjson.Parse(`{"toolCallId":"1","status":"completed",`+updates[1]+`}`), 2)
		got := map[session.Kind][]session.FileEdit{}
		for _, m := range s.take() {
			if m.Action != nil && m.Action.Edits != nil {
				got[m.Kind] = m.Action.Edits
			}
			if m.Kind == session.Call && (m.Action.Kind != session.ActionEdit || len(m.Action.Paths) != 1) {
				t.Errorf("the call's action is %+v", m.Action)
			}
		}
		if diff := cmp.Diff(map[session.Kind][]session.FileEdit{on: want}, got); diff != "" {
			t.Errorf("edits (-want +got):\n%s", diff)
		}
	}
}

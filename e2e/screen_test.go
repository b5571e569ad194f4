//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

// Neither agent has a way in but its pane, and neither can set a draft aside.
func TestGeminiAndQwenAreSteeredThroughTheirPanes(t *testing.T) {
	t.Parallel()
	for _, a := range []agent{gemini, qwen} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			v := &paneVisit{*leave(t, a, launchWithHooks)}
			v.id = v.d.await("a session with a pane", func(l wire.Live) bool { return l.Terminal != nil && l.Status == "idle" }).ID

			const prompt = "-v `date` $HOME\n\n  take your time [held]"
			v.replyOnceReady(prompt)
			v.term.awaitText(heldReply)
			v.d.awaitStatus(v.id, "working")
			check(t, v.post("stop", nil))
			v.d.awaitStatus(v.id, "idle cancelled")

			v.replyOnceReady("Start a notes file [tool]") // Qwen Code has put the first prompt back
			v.d.awaitStatus(v.id, "blocked permission")
			equal(t, "a reply at the dialog", http.StatusConflict, statusOf(v.post("reply", wire.ReplyRequest{Text: "1"})))
			spent := v.pressAt(a.permission, "1")
			equal(t, "the same key again", http.StatusConflict, statusOf(v.post("keys", spent)))
			v.d.awaitStatus(v.id, "done completed")
			check(t, os.Remove(filepath.Join(v.project, "notes.txt")))

			v.term.do("send-keys", "-l", "half a thought")
			v.term.awaitText("half a thought")
			equal(t, "a reply over a draft", http.StatusConflict, statusOf(v.post("reply", wire.ReplyRequest{Text: "More"})))
			v.term.awaitText("half a thought")
			eventually(t, func() string {
				return difference("the prompts", prompt+"|Start a notes file [tool]", strings.Join(v.d.prompts(v.id), "|"))
			})
		})
	}
}

// A paneVisit is a visit whose user has only the API.
type paneVisit struct{ absence }

func (v *paneVisit) post(action string, body any) error {
	return v.d.Post(v.t.Context(), "/api/agents/"+v.id+"/"+action, dump(body), nil)
}

// postUntilTaken repeats a request that is refused, which means that nothing was done: the screen may lag behind the status.
func (v *paneVisit) postUntilTaken(action string, body func() any) {
	v.t.Helper()
	eventually(v.t, func() string {
		err := v.post(action, body())
		if statusOf(err) == http.StatusConflict {
			return err.Error()
		}
		check(v.t, err)
		return ""
	})
}

func (v *paneVisit) replyOnceReady(text string) {
	v.t.Helper()
	v.postUntilTaken("reply", func() any { return wire.ReplyRequest{Text: text} })
}

// pressAt presses a key once the screen shows text, and returns the request that did it.
func (v *paneVisit) pressAt(text, key string) (request wire.KeysRequest) {
	v.t.Helper()
	v.term.awaitText(text)
	v.postUntilTaken("keys", func() any {
		screen := get[wire.Screen](v.d, "/api/agents/"+v.id+"/screen")
		mentions(v.t, screen.Text, text)
		request = wire.KeysRequest{ScreenID: screen.ID, Keys: []string{key}}
		return request
	})
	return request
}

package daemon

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/claude"
	"whowaits/internal/server/wire"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

// waitingHook runs Claude Code's hook for a command in the session "s1", as this process.
// It returns the ask, and a function that waits for the hook's end and gives its decision.
func (r *rig) waitingHook() (askID string, decision func() string) {
	r.T.Helper()
	recorder := hook.Recorder{Agent: claude.New(r.Env()), Data: r.Path(".local/share/whowaits")}
	recorder.Process, _ = proc.Identify(os.Getpid())
	recorder.Caller.Getenv = func(name string) string { return map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli"}[name] }
	const payload = `{"session_id":"s1","hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"make ship"}}`
	var out strings.Builder
	var running sync.WaitGroup
	running.Go(func() { recorder.Serve(r.T.Context(), strings.NewReader(payload), &out) })
	r.T.Cleanup(running.Wait)
	return r.awaitHookAsk().ID, func() string {
		running.Wait()
		return gjson.Get(out.String(), "hookSpecificOutput.decision.behavior").Str
	}
}

func (r *rig) awaitHookAsk() (ask *wire.Ask) {
	r.T.Helper()
	r.eventually("an ask can be answered", func() bool { ask = r.row("s1").Ask; return ask != nil && ask.Answerable })
	return ask
}

func (r *rig) answerHook(askID, decision string) int {
	return r.do("POST", "/api/agents/s1/answer", fmt.Sprintf(`{"ask_id":%q,"decision":%q}`, askID, decision)).Status
}

func TestAWaitingHookIsAnsweredAfterARestart(t *testing.T) {
	r := newRig(t).start()
	id, decision := r.waitingHook()
	ask := r.start().awaitHookAsk()
	equal(t, "the ask", []string{ask.ID, ask.Detail}, []string{id, "make ship"})
	equal(t, "two taps", []int{r.answerHook(id, "allow"), r.answerHook(id, "deny")}, []int{http.StatusOK, http.StatusConflict})
	equal(t, "the decision", decision(), "allow")
}

func TestTwoDevicesAndTheTerminalAnswerAHookAtOnce(t *testing.T) {
	r := newRig(t).start()
	var earlier []string
	for round := range 6 {
		id, decision := r.waitingHook()
		for _, old := range earlier {
			equal(t, "an answer to an identical ask before", r.answerHook(old, "allow"), http.StatusConflict)
		}
		earlier = append(earlier, id)
		decisions, statuses := []string{"allow", "deny"}, make([]int, 2)
		var taps sync.WaitGroup
		for i := range decisions {
			taps.Go(func() { statuses[i] = r.answerHook(id, decisions[i]) })
		}
		if round%2 == 1 {
			r.fireHook("PostToolBatch", "")
		}
		taps.Wait()
		want := ""
		if i := slices.Index(statuses, http.StatusOK); i >= 0 {
			want, statuses[i] = decisions[i], http.StatusConflict
		} else if round%2 == 0 {
			t.Fatalf("nobody won: %v", statuses)
		}
		equal(t, "the other taps", statuses, []int{http.StatusConflict, http.StatusConflict})
		equal(t, "the decision", decision(), want)
		r.await("s1", "working")
	}
}

func TestAnAskApprovedInTheTerminalTakesNoAnswer(t *testing.T) {
	r := newRig(t).start()
	r.claudeSays("s1", "waiting", time.Now())
	id, decision := r.waitingHook()
	r.claudeSays("s1", "busy", time.Now())
	r.await("s1", "working")
	equal(t, "a late tap", r.answerHook(id, "deny"), http.StatusConflict)
	r.fireHook("PostToolBatch", "")
	equal(t, "the decision", decision(), "")
}

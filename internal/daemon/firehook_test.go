package daemon

import (
	"fmt"
	"io"
	"os"
	"strings"

	"whowaits/internal/agent/claude"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

// fireHook records a Claude Code event of the session "s1", as this process in pane w1:p1.
func (r *rig) fireHook(name, fields string) {
	r.T.Helper()
	recorder := hook.Recorder{Agent: claude.New(r.Env()), Data: r.Path(".local/share/whowaits")}
	recorder.Process, _ = proc.Identify(os.Getpid())
	recorder.Caller.Getenv = func(name string) string { return map[string]string{"HERDR_PANE_ID": "w1:p1"}[name] }
	recorder.Serve(r.T.Context(), strings.NewReader(fmt.Sprintf(`{%s"session_id":"s1","hook_event_name":%q}`, fields, name)), io.Discard)
}

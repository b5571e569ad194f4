//go:build linux

package hook_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
)

// rerunsUnprivileged reports whether it has run the test as another user, since no folder is read-only for root.
func rerunsUnprivileged(t *testing.T) bool {
	t.Helper()
	if os.Getuid() != 0 {
		return false
	}
	const nobody = 65534
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); cmd.ProcessState == nil {
		t.Skipf("cannot run as another user: %v", err)
	} else if err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
	return true
}

func (r *rig) withSpare() *rig {
	r.Spare = hook.Spare(r.t.TempDir(), r.Data)
	r.feed.WithSpare(r.Spare)
	must(r.t, r.feed.Exclude(r.t.Context(), func(string) bool { return false }))
	return r
}

func (r *rig) call(name, fields string) {
	var out strings.Builder
	r.Serve(r.t.Context(), strings.NewReader(payload(name, fields)), &out)
	agenttest.Equal(r.t, "what the hook prints", out.String(), "")
}

func TestWithAReadOnlyDataFolder(t *testing.T) {
	if rerunsUnprivileged(t) {
		return
	}
	r := newRig(t, claude.New).withSpare()
	r.Caller.Getenv = func(name string) string { return map[string]string{"CLAUDE_CODE_ENTRYPOINT": "cli"}[name] }
	must(t, os.Chmod(r.feed.Dir, 0o500))
	defer func() { must(t, os.Chmod(r.feed.Dir, 0o700)) }()
	r.call("UserPromptSubmit", "")
	r.call("PermissionRequest", bash("make hunter2")) // it would wait, if it took an answer
	r.expect("s working > s blocked Bash: make hunter2")
	failure, _ := hook.LastFailure(r.Data, r.Spare, "claude")
	agenttest.Equal(t, "the failure", []any{failure.Spared, strings.Contains(failure.Error, "permission denied"), len(r.last[0].Asks)}, []any{true, true, 0})
	must(t, filepath.WalkDir(r.Spare, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		agenttest.Equal(t, path+" has text", strings.Contains(string(content), "hunter2"), false)
		return err
	}))

	must(t, os.Chmod(r.feed.Dir, 0o700))
	r.call("UserPromptSubmit", "")
	r.expect("s working")
	_, failed := hook.LastFailure(r.Data, r.Spare, "claude")
	agenttest.Equal(t, "failed, once it can be written", failed, false)

	must(t, os.Chmod(r.feed.Dir, 0o500))
	must(t, os.Chmod(filepath.Join(r.feed.Dir, strconv.Itoa(os.Getpid())+".json.lock"), 0o400))
	r.call("Stop", "")
	failure, failed = hook.LastFailure(r.Data, r.Spare, "claude")
	agenttest.Equal(t, "a process that began in the data folder", []bool{failed, failure.Spared}, []bool{true, false})
}

func TestOnlyStatusIsTakenFromTheSpareFolder(t *testing.T) {
	r := newRig(t, gemini.New).withSpare()
	home := agenttest.Home{T: t, Dir: filepath.Join(r.Spare, "hooks", "gemini")}
	says := session.Observation{
		SessionID: "s", Holder: "h", Status: session.Blocked, Source: session.SourceHost, Client: "other", Route: "herdr", TakesReplies: true,
		Asks: []session.Ask{{ID: "a"}}, Terminal: session.Terminal{Kind: session.Tmux, Target: "%1"},
	}
	file := func(process any) string {
		return agenttest.Line(agenttest.Object{"process": process, "threads": []any{agenttest.Object{"says": says}}})
	}
	home.Write("1.json", file(r.Process))
	home.Write("ended.json", file(agenttest.Object{"pid": -1}))
	r.feed, r.last = hook.NewFeed(r.Data, "gemini").WithSpare(r.Spare), nil
	r.changes()
	agenttest.Equal(t, "observations", r.last, []session.Observation{
		{SessionID: "s", Holder: "spare h", Status: session.Blocked, Source: session.SourceHook, Client: "gemini"},
	})
	_, err := os.Stat(home.Path("ended.json"))
	must(t, err)
}

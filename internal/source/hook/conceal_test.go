package hook_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/agent/opencode"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
)

const inPrivate = `"cwd":"/private",`

func isPrivate(directory string) bool { return directory == "/private" }

// startDaemon restarts the feed as a daemon that excludes /private does.
func (r *rig) startDaemon() {
	r.Excluded, r.feed, r.last = isPrivate, hook.NewFeed(r.Data, r.Agent.Name), nil
	must(r.t, r.feed.Exclude(r.t.Context(), isPrivate))
	r.changes()
}

// onDisk reports whether any of the hooks' files holds the word. It leaves out what is
// sealed, which may hold any letters by chance.
func (r *rig) onDisk(word string) bool {
	files, err := filepath.Glob(filepath.Join(r.feed.Dir, "*"))
	must(r.t, err)
	for _, file := range files {
		text, _ := os.ReadFile(file)
		if strings.Contains(sealedField.ReplaceAllString(string(text), ""), word) {
			return true
		}
	}
	return false
}

var sealedField = regexp.MustCompile(`"sealed":"[\w+/=]*"`)

func TestAnExcludedSessionShowsItsAskAndLeavesNoText(t *testing.T) {
	for _, c := range []struct {
		describe func(agent.Env) agent.Agent
		ask      [][2]string
		answered [2]string
	}{
		{claude.New, [][2]string{{"PermissionRequest", bash("feed zebra")}}, [2]string{"PostToolUse", bash("feed zebra")}},
		{codex.New, [][2]string{{"PreToolUse", bash("feed zebra")}, {"PermissionRequest", ""}}, [2]string{"PostToolUse", ""}},
		{gemini.New, [][2]string{
			{"BeforeTool", bash("feed zebra")},
			{"Notification", `"notification_type":"ToolPermission","details":{"type":"exec","command":"feed zebra"},`},
		}, [2]string{"AfterTool", ""}},
	} {
		told := map[string]string{}
		for _, where := range []string{inPrivate, `"cwd":"/public",`} {
			r := newRig(t, c.describe)
			r.startDaemon()
			for _, event := range append(c.ask, c.answered, [2]string{"Stop", `"last_assistant_message":"The zebra ate",`}) {
				r.fire(event[0], where+event[1])
				told[where] += r.changes() + "; "
				if where == inPrivate && r.onDisk("zebra") {
					t.Errorf("%s leaves text at %s", r.Agent.Name, event[0])
				}
			}
			r.equal(r.onDisk("zebra"), where != inPrivate)
		}
		if private := told[inPrivate]; private != told[`"cwd":"/public",`] || !strings.Contains(private, "feed zebra") {
			t.Errorf("got %q", told)
		}
	}
}

func TestAnExcludedSessionIsAnsweredAcrossRestarts(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		r.Excluded = isPrivate
		h := r.request(inPrivate + bash("feed zebra")) // before any daemon has run
		for range 2 {
			r.equal(r.onDisk("zebra"), false)
			r.startDaemon()
			time.Sleep(2 * time.Second)
			r.equal([]string{r.asks(1)[0].Summary, r.asks(1)[0].Detail, r.last[0].Directory}, []string{"Bash: feed zebra", "feed zebra", "/private"})
		}
		var answering sync.WaitGroup
		answering.Go(func() { must(r.t, r.answer(session.Answer{Ask: r.asks(1)[0], Message: "not the zebra"})) })
		synctest.Wait()
		r.equal(r.onDisk("zebra"), false)
		answering.Wait()
		r.equal(gjson.Get(h.printed(), "hookSpecificOutput.decision.message").Str, "not the zebra")
		r.expect("s working")
	})
}

func TestAStartClearsAFolderThatHasBecomeExcluded(t *testing.T) {
	bubble(t, claude.New, func(r *rig) {
		r.fire("UserPromptSubmit", inPrivate)
		r.fire("Stop", `"last_assistant_message":"The zebra ate",`)
		h := r.request(bash("feed zebra"))
		must(r.t, os.WriteFile(filepath.Join(r.feed.Dir, "killed.ask"), []byte(`{"ask":{"Detail":"zebra"},"waiter":{"pid":-1}}`), 0o600))
		for _, torn := range []string{"7.json", "8.json.new"} {
			must(r.t, os.WriteFile(filepath.Join(r.feed.Dir, torn), []byte(`{"zebra`), 0o600))
		}
		r.startDaemon()
		r.equal(r.onDisk("zebra"), false)
		r.equal(r.asks(1)[0].Detail, "feed zebra")
		r.fire("PostToolUse", bash("feed zebra"))
		r.expect("s working")
		r.equal(h.printed(), "")
	})
}

func TestAPluginConcealsOnlyItsExcludedSessions(t *testing.T) {
	bubble(t, opencode.New, func(r *rig) {
		r.Caller.Args = []string{"opencode", "web"}
		r.startDaemon()
		in, plugin := io.Pipe()
		replies, out := io.Pipe()
		go r.Serve(r.t.Context(), in, out)
		for _, s := range [][2]string{{"/private", "zebra"}, {"/public", "horse"}} {
			must(r.t, json.NewEncoder(plugin).Encode(agenttest.Object{"type": "permission.asked", "directory": s[0], "properties": agenttest.Object{
				"id": "p", "sessionID": s[0], "permission": "bash", "metadata": agenttest.Object{"command": s[1]}, "always": []string{s[1] + " *"},
			}}))
			synctest.Wait()
		}
		ask := r.asks(2)[0]
		r.equal([]any{ask.Summary, r.onDisk("zebra"), r.onDisk("horse")}, []any{"bash: zebra", false, true})
		result := make(chan error)
		go func() { result <- r.answer(session.Answer{Ask: ask, Allow: true, Choice: ask.Choices[1]}) }()
		line, err := bufio.NewReader(replies).ReadString('\n')
		must(r.t, err)
		r.equal([]any{gjson.Get(line, "reply.body.reply").Str, r.onDisk("zebra")}, []any{"always", false})
		_, err = fmt.Fprintf(plugin, `{"receipt":%q,"ok":true}`+"\n", ask.ID)
		must(r.t, err)
		must(r.t, <-result)
		must(r.t, plugin.Close())
	})
}

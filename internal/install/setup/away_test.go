package setup

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
)

func TestHooksThatCannotWaitAreSetUpAgain(t *testing.T) {
	b := newBench(t, "claude")
	b.agent.Home = t.TempDir()
	b.placeProgram()
	b.agent.Hooks.AwaitsReplies = false
	b.apply(Install)
	b.agent.Hooks.AwaitsReplies, b.agent.Hooks.AskTimeout = true, 86400
	if got := AwayObstacle(agent.Set{b.agent}, b.data); !strings.HasSuffix(got, `outdated: run "whowaits setup claude"`) {
		t.Errorf("the obstacle is %q", got)
	}

	b.apply(Install)
	hooks := gjson.Get(b.read(), "hooks.Stop.#.hooks|@flatten").Array()
	if len(hooks) != 1 || hooks[0].Get("timeout").Int() != 86400 || strings.Count(b.read(), agent.AwaitFlag) != 1 ||
		!strings.Contains(hooks[0].Get("command").Str, agent.AwaitFlag) {
		t.Errorf("want one Stop hook, with the time and the flag to wait:\n%s", b.read())
	}
	if got := AwayObstacle(agent.Set{b.agent}, b.data); got != "" {
		t.Errorf("the obstacle is still %q", got)
	}
	b.apply(Remove)
	if _, err := os.Stat(b.agent.Hooks.File); err == nil {
		t.Errorf("left behind:\n%s", b.read())
	}
}

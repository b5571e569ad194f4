package setup

import (
	"strings"
	"testing"

	"whowaits/internal/agent"
)

func TestOnWindowsAHookSuitsItsAgentsShell(t *testing.T) {
	const data = "C:/Users/Pat O'Hara’s $x/whowaits"
	a := agent.Agent{Name: "some", Hooks: &agent.Hooks{Events: []string{"Stop"}, PowerShell: true}}
	args := []string{data + "/bin/whowaits.exe", "hook", a.Name, "--data", data}
	const want = `try { & 'C:/Users/Pat O''Hara’’s $x/whowaits/bin/whowaits.exe' hook some --data 'C:/Users/Pat O''Hara’’s $x/whowaits' 2>$null } catch {}; exit 0`
	if got := shellCommand(args, a.Hooks, "windows"); got != want {
		t.Errorf("got %s", got)
	}
	if got := shellCommand(args, a.Hooks, "darwin"); !strings.HasSuffix(got, silently) {
		t.Errorf("got %s on macOS", got)
	}

	const older = `"` + data + `/bin/whowaits.exe" hook some --data "` + data + `"`
	if got := shellCommand(args, &agent.Hooks{}, "windows"); got != older {
		t.Errorf("got %s for any shell", got)
	}
	before, _ := addHooks(emptySettings, a, always(older))
	after, _ := addHooks(before, a, always(want))
	if fresh, err := addHooks(emptySettings, a, always(want)); err != nil || after != fresh {
		t.Errorf("the older command became %s, %v", after, err)
	}
	for _, text := range []string{before, after} {
		if left, _, err := dropHooks(text, a); err != nil || strings.Contains(left, "whowaits") {
			t.Errorf("removing left %s, %v", left, err)
		}
	}
	for _, theirs := range []string{want + "; beep", strings.Replace(want, " 2>", "; beep 2>", 1), strings.Replace(want, "some", "other", 1)} {
		if isOurCommand(theirs, a) {
			t.Errorf("took %s for ours", theirs)
		}
	}
}

package cli

import (
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
)

func TestMistakesInTheArgumentsAreNamed(t *testing.T) {
	u := newUser(t)
	for command, want := range map[string]string{
		"ls":                           `did you mean "history"`,
		"search":                       "WORD is missing",
		"answer":                       "ID is missing",
		"reply a run the tests":        "put TEXT in quotes",
		"setup --remove --hide-prompt": "--remove or --hide-prompt, not both",
		"export a --json --format md":  "--format or --json, not both",
	} {
		u.run(nil, command, 2, want)
	}
}

func TestMistakesThatOnlyTheHistoryShows(t *testing.T) {
	u := newUser(t)
	only := agenttest.Claude{ID: "the-only-one", Clock: agenttest.LongAgo()}
	u.write(only.File(), only.Turn("Hello"))
	for d := u.startDaemon(); !d.Hub.View().Progress.Complete; {
		time.Sleep(10 * time.Millisecond)
	}
	u.run(nil, "history --before yesterday", 2, "--before takes the CURSOR")
	u.run(nil, "history --client cluade", 0, `no agent named "cluade"; choose among claude`)
	if out := u.run(nil, "history --client claude", 0, "Hello"); strings.Contains(out, "no agent") {
		t.Errorf("a known agent drew a warning:\n%s", out)
	}
	u.run(nil, "show .", 1, `no session has the id "."`)
	if found, err := new(client.Client).Resolve(t.Context(), ""); err == nil {
		t.Errorf("an empty id, as from a variable that is not set, named %s", found.ID)
	}
}

package pi

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestWhereSessionsAreRead(t *testing.T) {
	home := agenttest.NewHome(t)
	const own = ".pi/agent/sessions"
	for name, test := range map[string]struct {
		agentDir, sessionDir, setting string
		want                          []string
	}{
		"by default":                 {want: []string{own}},
		"its folder moved":           {agentDir: home.Path("pi"), want: []string{"pi/sessions"}},
		"with a tilde":               {agentDir: "~/pi", sessionDir: "~/all", want: []string{"all", "pi/sessions"}},
		"by the setting":             {setting: "~/set", want: []string{"set", own}},
		"the variable wins":          {sessionDir: home.Path("all"), setting: "~/set", want: []string{"all", own}},
		"in each project":            {setting: ".pi/sessions", want: []string{own}},
		"its own, by the variable":   {sessionDir: home.Path(own), want: []string{own}},
		"in its own, by the setting": {setting: "~/" + own + "/all", want: []string{own}},
	} {
		home.Write(".pi/agent/settings.json", agenttest.Line(agenttest.Object{"sessionDir": test.setting}))
		env := home.Env()
		env.Getenv = func(name string) string {
			return map[string]string{homeVariable: test.agentDir, sessionsVariable: test.sessionDir}[name]
		}
		for i, folder := range test.want {
			test.want[i] = home.Path(folder)
		}
		a := New(env)
		agenttest.Equal(t, name, a.Locations(), test.want)
	}
}

func TestOnlyAHeaderNamesASession(t *testing.T) {
	for line, want := range map[string]string{`{"type":"session","id":"s"}`: "s", `{"type":"message","id":"5e26b449"}`: "", `id`: ""} {
		agenttest.Equal(t, line, identify("2025-12-01T10-00-00-000Z_other.jsonl", line), want)
	}
}

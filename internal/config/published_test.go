package config

import (
	"fmt"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestWhatHooksAndWrappersExclude(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write("data/token")
	expect := func(when, want string) {
		t.Helper()
		s, _ := resolveIn(home, map[string]string{"WHOWAITS_DATA": home.Path("data")})
		if got := fmt.Sprint(s.Excludes("/filed/a"), s.Excludes("/flagged/a"), s.Excludes("/other"), s.Excludes("")); got != want {
			t.Errorf("%s: got %s, want %s", when, got, want)
		}
	}
	publish := func(folders ...string) { agenttest.Must(t, (&Retention{Excluded: folders}).Publish(home.Path("data"))) }

	expect("with no settings", "false false false false")
	for _, file := range []string{"excludes = ['/filed']", "exclude = ['/filed/*']", "broken ["} {
		home.Write(".config/whowaits/config.toml", file)
		expect(file, "true true true true")
	}
	home.Write(".config/whowaits/config.toml", "exclude = ['/filed']\naddr = ':80'")
	expect("by the file", "true false false true")
	publish("/flagged")
	expect("by the daemon too", "true true false true")
	home.Write("data/"+publishedName, `["/flag`)
	expect("with a damaged list", "true true true true")
	publish()
	expect("once the daemon excludes nothing", "true false false true")
}

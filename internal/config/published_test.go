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
		excludes := func(directory string) bool {
			excluded, _ := s.Excludes(directory)
			return excluded
		}
		if got := fmt.Sprint(excludes("/filed/a"), excludes("/flagged/a"), excludes("/other"), excludes("")); got != want {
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

func TestOnlyAFaultThatMayHideAnExclusionHoldsTextBack(t *testing.T) {
	for file, held := range map[string]bool{
		"timeline_dayz = 3":                 false,
		"timeline_days = 'many'":            false,
		"colour = 'red'":                    false,
		"ntfy = 'https://ntfy.example/a'":   false,
		"tls_crt = '/etc/cert.pem'":         false,
		"[[workspaces]]\npth = '/a'":        false,
		"[[prices]]\nmodel = 'maker/model'": false,
		"[notify]\ngrace = '1s'":            false,

		"exlcude = ['private']":                 true,
		"excluded_folders = ['private']":        true,
		"exclude = true":                        true,
		"exclude = ['private']":                 true,
		"exclude = ['/src/*']":                  true,
		"exclude = ['/a']\nExclude = ['/b']":    true,
		"ignore = ['~/private']":                true,
		"workspace_skip = '/private'":           true,
		"[index.skip]\nfolders = ['/private']":  true,
		"[skip]\nworkspace = '/private'":        true,
		"[workspace]\nskip = ['/private']":      true,
		"[agents]\nexclude = ['/private']":      true,
		aWorkspace + "exclude = true":           true,
		aWorkspace + "ignore = ['/a/private']":  true,
		"dtaa = '/where/the/daemon/lists/them'": true,
		"timeline_days = [":                     true,
	} {
		home := agenttest.NewHome(t)
		home.Write(".config/whowaits/config.toml", file)
		s, _ := resolveIn(home, nil)
		if excluded, doubt := s.Excludes("/other"); excluded != held || (doubt != nil) != held || s.CheckServe() == nil {
			t.Errorf("%q: excluded: %t, doubt: %v", file, excluded, doubt)
		}
	}
}

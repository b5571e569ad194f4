package config

import (
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func resolve(t *testing.T, file string, vars map[string]string, args ...string) (*Settings, []string, error) {
	t.Helper()
	home, s := agenttest.NewHome(t), New()
	home.Write(".config/whowaits/config.toml", file)
	agenttest.Must(t, s.ServeFlags().Parse(args))
	faults, err := s.Resolve(func(name string) string {
		if name == "HOME" {
			return home.Dir
		}
		return vars[name]
	})
	if err == nil {
		err = s.CheckServe()
	}
	return s, faults, err
}

func TestFlagThenVariableThenFileThenDefault(t *testing.T) {
	s, _, err := resolve(t, "machine = 'file'\naddr = 'localhost:1'\ntimeline_days = 7\nallowed_hosts = ['a', 'b']\ndata = '~/d'",
		map[string]string{"WHOWAITS_MACHINE": "variable", "WHOWAITS_ADDR": "localhost:2"}, "--machine", "flag")
	if err != nil || s.Machine != "flag" || s.Addr != "localhost:2" || s.TimelineDays != 7 || !s.Timeline ||
		!slices.Equal(s.AllowedHosts, []string{"a", "b"}) || !strings.HasPrefix(s.Data, s.Home) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAFileAsUsersHaveIt(t *testing.T) {
	s, faults, err := resolve(t, "\uFEFF# mine\r\n\r\nTimeline-Days = \"7\"\r\n", nil)
	if err != nil || s.TimelineDays != 7 || len(faults) > 0 {
		t.Errorf("got %d days, %q, %v", s.TimelineDays, faults, err)
	}
}

func TestBadSettingsNameTheCauseAndTheFix(t *testing.T) {
	for file, want := range map[string]string{
		"\naddr = 127.0.0.1:80":          "config.toml, line 2",
		"timeline = 'maybe'":             `timeline is "maybe"; set it to true or false`,
		"timeline_days = 0":              "set it to between 1 and",
		"machine = ['a']":                "machine has the wrong form; set it to a string",
		"no_open = true\nNO-OPEN = true": "are the same setting; remove one",
		"addr = '4177'":                  "is not HOST:PORT; use --addr",
		"addr = ':4177'":                 "--allow-plain-http",
	} {
		if _, _, err := resolve(t, file, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
	if _, _, err := resolve(t, "", map[string]string{"WHOWAITS_CONFIG": "/no/such/file"}); err == nil {
		t.Error("a settings file that was named and is missing gave no error")
	}
}

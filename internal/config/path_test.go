package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

// pathSettings are the settings that take a path: how to write each, and what it became.
var pathSettings = map[string]func(*Settings) string{
	"data = '%s'":                     func(s *Settings) string { return s.Data },
	"exclude = ['%s']":                func(s *Settings) string { return s.Retention.Excluded[0] },
	"tls_key = '/k'\ntls_cert = '%s'": func(s *Settings) string { return s.Remote.TLSCert },
	"tls_cert = '/c'\ntls_key = '%s'": func(s *Settings) string { return s.Remote.TLSKey },
	"[[workspaces]]\npath = '%s'":     func(s *Settings) string { return s.Hosting.Workspaces[0].Path },
	"[agents]\na = ['%s', '-x']":      func(s *Settings) string { return s.Hosting.Agents["a"][0] },
	`agent = "'%s' -x"`:               func(s *Settings) string { return s.Hosting.Agents["custom"][0] },
}

func TestTheHomeFolderIsExpandedInEveryPath(t *testing.T) {
	for form, got := range pathSettings {
		for _, path := range []string{"~/ww", "$HOME/ww", "${HOME}/ww", "%USERPROFILE%/ww"} {
			if s, _, err := resolve(t, fmt.Sprintf(form, path), nil); err != nil || got(s) != filepath.Join(s.Home, "ww") {
				t.Errorf(form+": got %+v, %v", path, s, err)
			}
		}
	}
	for _, vars := range []map[string]string{{"WHOWAITS_DATA": `%UserProfile%\ww`}, {"WHOWAITS_DATA": "$HOME/ww"}} {
		if s, _, err := resolve(t, "", vars); err != nil || s.Data != filepath.Join(s.Home, "ww") {
			t.Errorf("%s: got %s, %v", vars, s.Data, err)
		}
	}
}

func TestAPathThatCouldMakeAStrayFolderIsRefused(t *testing.T) {
	for form := range pathSettings {
		for _, path := range []string{"./ww", "a/ww", "~me/ww", "$HOMES/ww", "$XDG_DATA_HOME/ww", "/home/$USER/ww", "~/${X}", "%APPDATA%/ww", "/a\tb"} {
			if _, _, err := resolve(t, fmt.Sprintf(form, path), nil); !strings.Contains(fmt.Sprint(err), "config.toml, line ") {
				t.Errorf(form+": got %v", path, err)
			}
		}
	}
	if _, _, err := resolve(t, "", map[string]string{"WHOWAITS_DATA": "ww"}); !strings.Contains(fmt.Sprint(err), "WHOWAITS_DATA") {
		t.Errorf("a relative data folder in a variable: got %v", err)
	}
}

func TestAFolderMayReallyHaveADollarInItsName(t *testing.T) {
	disk := agenttest.NewHome(t)
	disk.Write("a$b/file")
	if s, _, err := resolve(t, fmt.Sprintf("data = '%s'", disk.Path("a$b/ww")), nil); err != nil || s.Data != disk.Path("a$b/ww") {
		t.Errorf("got %s, %v", s.Data, err)
	}
}

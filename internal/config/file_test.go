package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func resolveIn(home agenttest.Home, vars map[string]string) (*Settings, error) {
	s := New()
	_, err := s.Resolve(func(name string) string {
		if name == "HOME" {
			return home.Dir
		}
		return vars[name]
	})
	return s, err
}

func TestADanglingLinkIsNotAMissingFile(t *testing.T) {
	for _, link := range []string{".config/whowaits/config.toml", ".config/whowaits", ".config"} {
		home := agenttest.NewHome(t)
		agenttest.Must(t, os.MkdirAll(filepath.Dir(home.Path(link)), 0o700))
		agenttest.Must(t, os.Symlink(home.Path("unmounted"), home.Path(link)))
		s, err := resolveIn(home, nil)
		if !strings.Contains(fmt.Sprint(err), home.Path(link)+" is a link to "+home.Path("unmounted")) || s.CheckServe() == nil {
			t.Errorf("%s: got %v", link, err)
		}
	}
}

func TestWhatCountsAsNoSettings(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write("dotfiles/other")
	agenttest.Must(t, os.Symlink(home.Path("dotfiles"), home.Path(".config")))
	for _, file := range []string{"", os.DevNull} {
		if _, err := resolveIn(home, map[string]string{"WHOWAITS_CONFIG": file}); err != nil {
			t.Errorf("%q: %v", file, err)
		}
	}
	home.Write(".config/whowaits/config.toml/inside")
	if _, err := resolveIn(home, nil); !strings.Contains(fmt.Sprint(err), "is not a file") {
		t.Errorf("a folder: got %v", err)
	}
}

// Package service has the user's service manager, systemd or launchd, run the daemon.
// It needs no root, and all that it writes only the user can read.
package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/natefinch/atomic"

	"whowaits/internal/install/setup"
	"whowaits/internal/session/lazyregexp"
)

// Job is what the service runs.
type Job struct {
	Command []string // its first word is a full path
	Env     map[string]string
}

// State is what the manager says of the service.
type State struct {
	Installed bool `json:"installed"`
	PID       int  `json:"pid,omitempty"` // zero unless it runs
	Failed    bool `json:"failed"`        // it does not run, and its last run ended badly
	About
}

// About is where to look, and what to type.
type About struct {
	Manager string `json:"manager"`
	File    string `json:"file"` // the unit or the property list
	Logs    string `json:"logs"` // the command that prints the log
	Restart string `json:"restart"`
	// Lifetime says when the service runs, in sentences.
	Lifetime string `json:"-"`
}

// manager is what differs between systemd and launchd.
type manager interface {
	about() About
	// files returns the content of each file that describes job, by path.
	files(job Job) map[string]string
	// look fails if the manager cannot be reached.
	look(context.Context) (pid int, failed bool, err error)
	// start has the files read, and starts the service, now and at each login. One that runs is stopped first.
	start(context.Context) error
	// stop undoes start. It calls deleteFiles once they are not needed.
	stop(ctx context.Context, deleteFiles func() error) error
}

// Service is whowaits under one user's manager.
type Service struct{ manager }

const otherwise = `have your own supervisor run "whowaits serve --no-open --no-link"`

// Find returns the service of the user whose environment getenv gives, on a system as runtime.GOOS names it.
func Find(system string, getenv func(string) string) (Service, error) {
	name := "systemctl"
	switch system {
	case "windows":
		return Service{}, errors.New(`there is no service for Windows; have Task Scheduler run "whowaits serve --no-open --no-link" when you log on`)
	case "darwin":
		name = "launchctl"
	}
	home, program := getenv("HOME"), tool(setup.Locate(name, getenv))
	switch {
	case !filepath.IsAbs(home):
		return Service{}, errors.New("HOME is not a full path; set it to your home folder")
	case program == "":
		return Service{}, fmt.Errorf("no service manager was found, as %s is not on PATH; %s", name, otherwise)
	case system == "darwin":
		return Service{launchd{program, home, fmt.Sprint("gui/", os.Getuid())}}, nil
	}
	settings := getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(settings) {
		settings = filepath.Join(home, ".config")
	}
	return Service{systemd{program, filepath.Join(settings, "systemd", "user")}}, nil
}

// State asks the manager.
func (s Service) State(ctx context.Context) (state State, err error) {
	state.About = s.about()
	_, missing := os.Lstat(state.File)
	state.Installed = missing == nil
	state.PID, state.Failed, err = s.look(ctx)
	return state, err
}

// Install replaces any service that there is with job, and starts it.
func (s Service) Install(ctx context.Context, job Job) error {
	if err := job.check(); err != nil {
		return err
	}
	files := s.files(job)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := writePrivate(path, files[path]); err != nil {
			return fmt.Errorf("write the service: %w", err)
		}
	}
	return s.start(ctx)
}

// Remove stops an installed service, and deletes what Install wrote.
func (s Service) Remove(ctx context.Context) error {
	return s.stop(ctx, func() error {
		for path := range s.files(Job{}) {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return nil
	})
}

var variableName = lazyregexp.New(`^[A-Za-z_]\w*$`)

// check refuses what a unit or a property list cannot hold. It repeats no variable's value.
func (j Job) check() error {
	unfit := func(text string) bool {
		return !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
	}
	if i := slices.IndexFunc(j.Command, unfit); i >= 0 {
		return fmt.Errorf("a service cannot be given %q, which has a control character or is not UTF-8", j.Command[i])
	}
	for name, value := range j.Env {
		if !variableName.MatchString(name) || unfit(value) {
			return fmt.Errorf("a service cannot be given the variable %q; its name must be a word, and its value one line of UTF-8", name)
		}
	}
	return nil
}

func writePrivate(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The new file takes the mode of an old one, and is private otherwise.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomic.WriteFile(path, strings.NewReader(content))
}

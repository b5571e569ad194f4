package window

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// BecomeCommand is our own subcommand that calls Become. tmux is given only that and a file's
// path, since it reads ";" and "#" in its arguments, and takes no more than 16 kB of them.
const BecomeCommand = "become-agent"

// Become must run on the first thread, which only an init can hold on to. An exec from any other
// leaves the process a zombie for a moment, and its window would be taken to have ended.
func init() {
	if len(os.Args) > 1 && os.Args[1] == BecomeCommand {
		runtime.LockOSThread()
	}
}

// command is what a pane is to run.
type command struct {
	Args    []string `json:"args"`
	Dir     string   `json:"dir"`
	Environ []string `json:"environ"`
	Input   string   `json:"input,omitempty"` // unless empty, its standard input
}

func (c command) write(path string) error {
	data, err := json.Marshal(c)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// paneVariables are all that an agent takes from tmux. The server's own environment may hold our secrets.
var paneVariables = []string{"TMUX", "TMUX_PANE", "TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "PWD"}

// Become replaces this process with the command in a file, which it deletes. It returns only if that fails.
func Become(path string) error {
	var c command
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if json.Unmarshal(data, &c) != nil || len(c.Args) == 0 {
		return fmt.Errorf("%s holds no command", path)
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	if c.Input != "" {
		if err := setInput(filepath.Dir(path), c.Input); err != nil {
			return fmt.Errorf("cannot pass the prompt on: %w", err)
		}
	}
	if err := os.Chdir(c.Dir); err != nil {
		return err
	}
	if err := os.Setenv("PWD", c.Dir); err != nil {
		return err
	}
	ofPane := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(paneVariables, name)
	}
	environ := append(slices.DeleteFunc(c.Environ, ofPane), slices.DeleteFunc(os.Environ(), func(entry string) bool { return !ofPane(entry) })...)
	return fmt.Errorf("cannot run %s: %w", c.Args[0], syscall.Exec(c.Args[0], c.Args, environ))
}

// Package herdr watches the agent panes of every Herdr session of one user, and answers
// their dialogs. Its feed is also the session.Panes through which control/terminal reads and types.
//
// A Client makes single calls. The feed finds the sessions' sockets and runs one
// watcher for each, so a server that hangs delays no other. A watcher records
// status events and takes the others as a reason to read. Only a read that
// succeeded can end a session. Watchers call the sink concurrently, each under a
// feed key of its own.
package herdr

import (
	"path/filepath"

	"whowaits/internal/agent"
)

const name = "herdr"

// New describes Herdr as installed in env, with agents in its panes. machineID keeps the ids that we make
// up for panes apart from those of other machines.
func New(env agent.Env, machineID string, agents agent.Set) agent.Agent {
	// Herdr uses ~/.config on macOS too.
	home := filepath.Join(env.Dir("XDG_CONFIG_HOME", ".config"), name)
	f := &feed{socketPaths: socketPaths{dir: home, extra: env.Getenv("HERDR_SOCKET_PATH")}, machineID: machineID, pace: usualPace, layouts: layoutsOf(agents)}
	f.keyboards = map[string]bool{}
	for _, a := range agents {
		f.keyboards[a.Name] = a.Keyboard != nil
	}
	return agent.Agent{Name: name, Label: "Herdr", Home: home, Feeds: []agent.Feed{f}}
}

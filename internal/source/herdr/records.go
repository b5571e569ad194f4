package herdr

import (
	"context"
	"errors"
	"slices"

	"whowaits/internal/session"
)

// Version is what a Herdr server runs.
type Version struct {
	Release  string `json:"version"`
	Protocol int    `json:"protocol"`
}

// Agent is a pane that holds an agent. Its ids are not qualified.
type Agent struct {
	Pane      string `json:"pane_id"`     // changes on a move, and survives a restart
	Terminal  string `json:"terminal_id"` // survives a move, and changes on a restart
	Workspace string `json:"workspace_id"`

	Kind    string        `json:"agent"` // such as claude; an open set
	Session *AgentSession `json:"agent_session"`
	Status  string        `json:"agent_status"`
	// Seq moves when the agent's state does, but not from done to idle. It starts
	// again with the server, and is zero before the first change.
	Seq uint64 `json:"state_change_seq"`

	Name          string `json:"name"`
	Title         string `json:"title"`
	TerminalTitle string `json:"terminal_title_stripped"`
	Dir           string `json:"cwd"`
	ForegroundDir string `json:"foreground_cwd"`
}

// AgentSession is what an agent has told Herdr of its own session.
type AgentSession struct {
	Agent string `json:"agent"`
	Kind  string `json:"kind"` // id or path
	Value string `json:"value"`
}

// Ping returns the server's version. A server that hangs may still answer it.
func (c Client) Ping(ctx context.Context) (v Version, err error) {
	err = c.Call(ctx, "ping", nil, &v)
	return v, err
}

// Agents returns every pane that holds an agent. A reply that is not a whole
// list is an error, so an agent that is missing from the result has ended.
func (c Client) Agents(ctx context.Context) ([]Agent, error) {
	var result snapshotResult
	if err := c.Call(ctx, "session.snapshot", nil, &result); err != nil {
		return nil, err
	}
	return result.agents()
}

type snapshotResult struct {
	Snapshot struct {
		Agents []Agent `json:"agents"`
	} `json:"snapshot"`
}

func (r *snapshotResult) agents() ([]Agent, error) {
	all := r.Snapshot.Agents
	if all == nil || slices.ContainsFunc(all, func(a Agent) bool { return a.Pane == "" || a.Terminal == "" }) {
		return nil, errors.New("session.snapshot: the reply has no usable list of agents")
	}
	// A record may be listed before any agent has been detected in its pane.
	return slices.DeleteFunc(all, func(a Agent) bool { return a.Kind == "" }), nil
}

// agent returns the present record of the agent in a pane.
func (c Client) agent(ctx context.Context, pane string) (Agent, error) {
	var result struct {
		Agent Agent `json:"agent"`
	}
	err := c.Call(ctx, "agent.get", map[string]any{"target": pane}, &result)
	return result.Agent, err
}

// screen returns what a pane shows. To read further back would scroll it under its user.
func (c Client) screen(ctx context.Context, pane string) (session.Screen, error) {
	var result struct {
		Read struct {
			Text string `json:"text"`
		} `json:"read"`
	}
	err := c.Call(ctx, "agent.read", map[string]any{"target": pane, "source": "visible", "format": "ansi", "strip_ansi": false}, &result)
	return session.ParseScreen(result.Read.Text), err
}

// firstProcess returns the pid of a pane's shell, or zero if Herdr does not tell.
func (c Client) firstProcess(ctx context.Context, pane string) int {
	var result struct {
		Info struct {
			PID int `json:"shell_pid"`
		} `json:"process_info"`
	}
	_ = c.Call(ctx, "pane.process_info", map[string]any{"pane_id": pane}, &result)
	return result.Info.PID
}

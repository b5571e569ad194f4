package host

import (
	"context"
	"fmt"
	"log/slog"
	"os/exec"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/control/acp"
	"whowaits/internal/control/watchdog"
	"whowaits/internal/session"
)

const protocolVersion = 1

// childKey is what sessions that share a child have in common.
type childKey struct{ dir, agent string }

// child is one run of an agent.
type child struct {
	childKey
	host *Host
	acp  agent.ACP
	conn *acp.Conn
	// life ends when the child is to stop or has died.
	life   context.Context
	end    context.CancelFunc
	ready  chan struct{} // closed once it has answered initialize
	gone   chan struct{} // closed once nothing of it runs
	exited chan struct{} // closed once its own process has ended, and all its output is handled

	can abilities // set before ready is closed

	// The Host's lock guards these.
	users    int                // sessions, and requests that are opening one
	sessions map[string]*hosted // live, or about to be; by agentID
}

type abilities struct{ load, resume, fork, close bool }

// Owns reports whether a process is one of our children, or part of one.
func (h *Host) Owns(pid int) bool {
	for p := range h.processes.Range {
		if p.(*watchdog.Process).Holds(pid) {
			return true
		}
	}
	return false
}

// acquireChildLocked returns the child for a folder and an agent, which may still be
// starting. It runs until each caller has called releaseLocked.
func (h *Host) acquireChildLocked(dir string, a Agent) *child {
	c := h.children[childKey{dir, a.Name}]
	if previous := c; c == nil || c.life.Err() != nil {
		c = &child{
			childKey: childKey{dir, a.Name}, host: h, acp: a.acp, sessions: map[string]*hosted{},
			ready: make(chan struct{}), gone: make(chan struct{}), exited: make(chan struct{}),
		}
		c.life, c.end = context.WithCancel(context.Background())
		c.conn = acp.NewConn(c.end)
		h.children[c.childKey] = c
		h.tasks.Go(func() { c.run(previous) })
	}
	c.users++
	return c
}

func (c *child) releaseLocked() {
	c.users--
	if c.users == 0 {
		c.end()
	}
}

func (c *child) run(previous *child) {
	h, how := c.host, c.acp
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.children[c.childKey] == c {
			delete(h.children, c.childKey)
		}
		close(c.gone)
	}()
	if previous != nil {
		<-previous.gone // it may still hold the agent's locks
	}
	cmd := &exec.Cmd{Path: how.Command[0], Args: how.Command, Dir: c.dir, Env: slices.Concat(how.Environ, h.Environ, []string{"PWD=" + c.dir, "WHOWAITS_HOSTED=1"})}
	p, err := watchdog.New(cmd)
	if err == nil {
		h.processes.Store(p, true)
		defer h.processes.Delete(p)
		defer p.Wait()
		err = p.Start()
	}
	if err != nil {
		c.died(watchdog.Exit{Code: -1}, session.Refuse(session.AgentFailed, "agent_failed", "cannot start %s: %v", c.agent, err))
		return
	}
	context.AfterFunc(c.life, p.Stop)
	c.conn.Call("initialize", fields{
		"protocolVersion": protocolVersion, "clientInfo": fields{"name": "whowaits", "version": "1"},
		"clientCapabilities": fields{"fs": fields{"readTextFile": false, "writeTextFile": false}, "terminal": false, "elicitation": fields{"form": fields{}}},
	}, c.initialized)
	c.conn.Serve(p.Stdout, p.Stdin, c.handle)
	p.Stop()
	exit := p.Exit()
	c.died(exit, session.Refuse(session.AgentFailed, "agent_failed", "%s", exitMessage(c.agent, exit)))
}

func (c *child) initialized(m acp.Message) {
	result := gjson.ParseBytes(m.Result)
	if refusal := m.Refusal(); refusal != nil {
		c.fail(c.refused("start", refusal))
		return
	}
	if version := result.Get("protocolVersion"); version.Int() != protocolVersion {
		c.fail(session.Refuse(session.AgentFailed, "agent_failed", "%s speaks version %d of ACP, and whowaits version %d", c.agent, version.Int(), protocolVersion))
		return
	}
	has := func(name string) bool { return result.Get("agentCapabilities.sessionCapabilities." + name).IsObject() }
	c.can = abilities{load: result.Get("agentCapabilities.loadSession").Bool(), resume: has("resume"), fork: has("fork"), close: has("close")}
	close(c.ready)
}

// fail stops c, and gives up the requests that wait on it.
func (c *child) fail(why error) {
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	c.failLocked(why)
}

func (c *child) failLocked(why error) {
	c.end()
	for o := range c.host.openings {
		if o.child == c && o.ctx.Err() == nil {
			c.noteLocked(Broken, why.Error())
			o.abort(why)
		}
	}
}

func (c *child) died(exit watchdog.Exit, why error) {
	if c.life.Err() == nil {
		slog.Warn("a hosted agent ended", "agent", c.agent, "workspace", c.dir, "code", exit.Code, "signal", exit.Signal)
	}
	c.host.mu.Lock()
	defer c.host.mu.Unlock()
	c.failLocked(why)
	for _, s := range c.sessions {
		if s.live {
			s.diedLocked(exit, why)
		}
	}
	close(c.exited)
}

func exitMessage(agent string, exit watchdog.Exit) string {
	text := fmt.Sprintf("%s exited with status %d", agent, exit.Code)
	if exit.Signal != "" {
		text = fmt.Sprintf("%s was ended by %s", agent, exit.Signal)
	}
	if exit.Stderr != "" {
		text += ":\n" + exit.Stderr
	}
	return text
}

// refused explains to a client that the agent would not do something.
func (c *child) refused(what string, e *acp.Error) error {
	reason := strings.TrimSuffix(session.Cut(e.Message, maxReason), ".")
	if e.Code == acp.AuthRequired {
		return session.Refuse(session.AgentFailed, "agent_auth_required", "%s could not %s: %s; %s", c.agent, what, reason, signIn(c.acp.SignIn))
	}
	return session.Refuse(session.AgentFailed, "agent_failed", "%s could not %s: %s", c.agent, what, reason)
}

package codex

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// terminalServer is the MCP server that each Codex terminal runs on a loopback port, and gives to the
// threads that it loads. Nothing else ties a thread to its terminal: the daemon, its hooks and its
// commands all have the environment of whichever terminal came first.
const terminalServer = "codex_tui"

// terminal is a Codex process that a user types into.
type terminal struct {
	process proc.Identity
	pane    session.Terminal // zero outside tmux
}

// findTerminal asks once which terminal has loaded a user's thread. No status waits for the answer.
func (w *watch) findTerminal(ctx context.Context, id string, t *thread) {
	if t.sought || !t.described || t.hidden || t.parent != "" || !namesOneServer(w.userAgent) {
		return
	}
	t.sought = true
	w.readers.Go(func() {
		answer, err := w.call(ctx, "mcpServerStatus/list", object{"threadId": id, "serverName": terminalServer, "detail": "toolsAndAuthOnly"})
		if err != nil {
			slog.Debug("cannot ask Codex for a thread's terminal", "thread", id, "error", err)
			return
		}
		origin, err := url.Parse(answer.Get(`data.#(name=="` + terminalServer + `").httpOrigin`).Str)
		if err != nil || origin.Port() == "" {
			return // no terminal loaded it
		}
		found := terminalAt(ctx, origin)
		_ = w.do(ctx, func(context.Context) error { // if the watch is over, so is the thread
			t.terminal, t.doubted = found, session.Now()
			return nil
		})
	})
}

// namesOneServer reports whether a daemon is known to take "serverName". One that ignored it might start
// all of the user's MCP servers to answer. userAgent begins as in "codex-tui/0.169.0".
func namesOneServer(userAgent string) bool {
	var major, minor int
	_, version, _ := strings.Cut(userAgent, "/")
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major > 0 || minor >= 169)
}

// terminalAt returns the Codex process that listens at origin, or zero. It does not connect.
func terminalAt(ctx context.Context, origin *url.URL) terminal {
	pids, _ := process.PidsWithContext(ctx)
	for _, pid := range pids {
		if name, _ := (&process.Process{Pid: pid}).NameWithContext(ctx); !strings.HasPrefix(strings.TrimPrefix(name, "."), Name) {
			continue
		}
		sockets, _ := net.ConnectionsPidWithoutUidsWithContext(ctx, "tcp4", pid) // another user's are closed to us
		for _, s := range sockets {
			if s.Status == "LISTEN" && s.Laddr.IP == origin.Hostname() && strconv.Itoa(int(s.Laddr.Port)) == origin.Port() {
				return terminalOf(int(pid))
			}
		}
	}
	return terminal{}
}

func terminalOf(pid int) terminal {
	identity, _ := proc.Identify(pid)
	pane := session.TerminalOf(proc.Getenv(pid))
	if pane.Kind != session.Tmux { // Herdr reports its panes itself
		return terminal{process: identity}
	}
	pane.PID = pid
	return terminal{identity, pane}
}

// doubtPanes notes that a client has resumed a thread. If that was loaded already, nothing says which terminal left its own for it.
func (ts threads) doubtPanes() {
	for _, t := range ts {
		t.doubted = session.Now()
	}
}

// pane returns where t is shown, or zero. A terminal that has loaded several threads, as after /new, may show any of them.
func (ts threads) pane(t *thread) session.Terminal {
	if t.terminal.pane.Kind == "" || !t.terminal.process.Alive() {
		return session.Terminal{}
	}
	for _, other := range ts {
		if other != t && other.terminal.process.PID == t.terminal.process.PID {
			return session.Terminal{}
		}
	}
	return t.terminal.pane
}

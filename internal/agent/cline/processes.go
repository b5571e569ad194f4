package cline

import (
	"cmp"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// hubFlag is on the command line of the hub.
const hubFlag = "--cline-hub-daemon"

// startSlack is how inexact a process's start time may be, in milliseconds.
const startSlack = 1500

// program is a running Cline.
type program struct {
	proc.Identity
	since     session.Time
	directory string
	resumed   string // the id on its command line
	isHub     bool
	inHub     bool // it is connected to the hub, and runs no session itself
	pane      session.Terminal
}

// programOf describes a process, less its link to the hub.
func programOf(pid int) (program, bool) {
	identity, alive := proc.Identify(pid)
	if !alive {
		return program{}, false
	}
	args := proc.Args(pid)
	p := program{Identity: identity, since: session.TimeOf(proc.StartedAt(pid)), isHub: slices.Contains(args, hubFlag)}
	for i, arg := range args {
		if id, joined := strings.CutPrefix(arg, "--id="); joined {
			p.resumed = id
		} else if i > 0 && args[i-1] == "--id" {
			p.resumed = arg
		}
	}
	if proc.HasTerminal(pid) {
		p.pane = session.TerminalOf(proc.Getenv(pid))
	}
	return p, true
}

// findPrograms returns the running Clines but the hub, oldest first. hubAddress may be empty.
func findPrograms(hubAddress string) (all []program) {
	address, _ := netip.ParseAddrPort(hubAddress)
	pids, _ := process.Pids() // with none, the sessions have no panes
	for _, pid := range pids {
		running := &process.Process{Pid: pid}
		if name, _ := running.Name(); strings.TrimSuffix(strings.TrimPrefix(name, "."), ".exe") != Name {
			continue
		}
		p, alive := programOf(int(pid))
		directory, err := running.Cwd() // another user's is closed to us
		if !alive || err != nil || p.isHub {
			continue
		}
		sockets, _ := net.ConnectionsPidWithoutUids("tcp", pid)
		p.directory, p.inHub = directory, slices.ContainsFunc(sockets, func(s net.ConnectionStat) bool {
			return s.Status == "ESTABLISHED" && s.Raddr.Port == uint32(address.Port()) && s.Raddr.IP == address.Addr().String()
		})
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b program) int { return cmp.Compare(a.since, b.since) })
	return all
}

// client is a terminal as the hub knows it.
type client struct {
	id, directory string
	connected     session.Time
}

// programOfClient returns the process of one of the hub's clients, or zero. The hub knows no pid. But each
// terminal connects as it starts, so those of one folder pair up in order, unless two started together.
func programOfClient(id string, clients []client, programs []program) program {
	at := slices.IndexFunc(clients, func(c client) bool { return c.id == id })
	if at < 0 {
		return program{}
	}
	c, directory := clients[at], resolved(clients[at].directory)
	clients = slices.DeleteFunc(slices.Clone(clients), func(other client) bool { return resolved(other.directory) != directory })
	programs = slices.DeleteFunc(slices.Clone(programs), func(p program) bool { return !p.inHub || p.directory != directory })
	slices.SortStableFunc(clients, func(a, b client) int { return cmp.Compare(a.connected, b.connected) })
	i := slices.Index(clients, c)
	// apart reports whether the nth client was there before the next process began.
	apart := func(n int) bool {
		return n < 0 || n+1 == len(programs) || clients[n].connected+startSlack < programs[n+1].since
	}
	if len(clients) != len(programs) || !apart(i-1) || !apart(i) {
		return program{}
	}
	return programs[i]
}

// resolved returns a folder as a process that runs in it names it.
func resolved(directory string) string {
	if target, err := filepath.EvalSymlinks(directory); err == nil {
		return target
	}
	return directory
}

//go:build linux

package replay

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"
	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
	"whowaits/internal/sys/proc"
)

// stage is where a timeline is played. Each of the agent's processes is a real
// shell, so that it can be alive, run a command and be killed.
type stage struct {
	agenttest.Home
	agent      agent.Agent
	allSources bool
	shift      session.Time
	store      *store.Store
	hub        *live.Hub
	feeds      []*agent.FolderFeed
	lastRead   map[string][]session.Observation

	actors   map[int64]*actor // by the pid in the capture
	current  *actor
	pidFiles map[string]agenttest.Object
	locks    map[string]*flock.Flock
	command  string // the latest that was asked about
}

type actor struct {
	hook.Recorder
	cmd     *exec.Cmd
	orders  io.Writer
	says    *bufio.Reader
	session string // the first that it spoke of
}

func newStage(t *testing.T, home agenttest.Home, a agent.Agent, allSources bool, shift session.Time) *stage {
	t.Helper()
	home.T = t
	s := &stage{
		Home: home, agent: a, allSources: allSources, shift: shift, lastRead: map[string][]session.Observation{},
		actors: map[int64]*actor{}, pidFiles: map[string]agenttest.Object{}, locks: map[string]*flock.Flock{},
		feeds: []*agent.FolderFeed{&hook.NewFeed(home.Dir, a.Name).FolderFeed},
	}
	for _, feed := range a.Feeds {
		if folder, ok := feed.(*agent.FolderFeed); ok && allSources {
			s.feeds = append(s.feeds, folder)
		}
	}
	var err error
	s.store, err = store.Open(t.Context(), s.Path("test.db"), session.Machine{ID: "m"})
	must(t, err)
	s.hub = live.New(t.Context(), live.Options{Store: s.store, Machine: session.Machine{ID: "m"}, Recording: true})
	t.Cleanup(func() { s.killAll(); must(t, s.store.Close()) })
	s.read()
	return s
}

// read does what the feeds do when a file changes, and on their timer.
func (s *stage) read() {
	for _, feed := range s.feeds {
		for {
			all, err := feed.Read()
			must(s.T, err)
			if reflect.DeepEqual(all, s.lastRead[feed.Label]) {
				break
			}
			s.lastRead[feed.Label] = all
			s.hub.Update(feed.Label, all)
		}
	}
}

func (s *stage) waitUntil(at session.Time) {
	time.Sleep(at.Sub(session.Now()))
	synctest.Wait()
}

func (s *stage) play(e event) {
	switch {
	case e.kind == "transcript":
		changes, err := s.store.Ingest(context.Background(), []store.Update{e.update})
		must(s.T, err)
		for _, change := range changes {
			s.hub.Stored([]session.Record{change.Record}, change.Catalog)
		}
		return
	case e.kind == "hook":
		s.fireHook(e.line)
	case e.kind == "pidfile":
		s.writePIDFile(e.line)
	case e.kind == "daemon" && s.allSources:
		s.hub.Update("socket", e.report)
	}
	s.read()
}

func (s *stage) actor(pid int64) *actor {
	if s.actors[pid] == nil {
		a := &actor{cmd: exec.CommandContext(context.Background(), "sh")}
		a.cmd.SysProcAttr, a.cmd.Env = &syscall.SysProcAttr{Setpgid: true}, []string{"PATH=" + os.Getenv("PATH")}
		in, err := a.cmd.StdinPipe()
		must(s.T, err)
		out, err := a.cmd.StdoutPipe()
		must(s.T, err)
		must(s.T, a.cmd.Start())
		a.orders, a.says = in, bufio.NewReader(out)
		a.Agent, a.Data, a.Caller.Getenv = s.agent, s.Dir, s.Env().Getenv
		a.Process, _ = proc.Identify(a.cmd.Process.Pid)
		s.actors[pid] = a
	}
	return s.actors[pid]
}

func (s *stage) fireHook(line gjson.Result) {
	payload, parents := line.Get("payload"), append(line.Get("parents").Array(), gjson.Result{}, gjson.Result{})
	id, name := payload.Get("session_id").Str, payload.Get("hook_event_name").Str
	if s.agent.Hooks.Plugin == nil && !slices.Contains(s.agent.Hooks.Events, name) {
		return
	}
	if s.agent.Name == "claude" {
		parents = parents[1:] // past the shell
	}
	pidOf := func(parent gjson.Result) int64 { return cmp.Or(parent.Get("pid").Int(), parent.Int()) }
	a := s.actor(pidOf(parents[0]))
	if parents[0].IsObject() {
		a.Caller.Args = strings.Fields(parents[0].Get("cmd").Str)
		a.Caller.Getenv = func(name string) string { return line.Get("env." + name).Str }
	}
	if behind := s.actors[pidOf(parents[1])]; behind != nil && behind != a {
		a.Behind = behind.Process.PID
	} else {
		// A timeline with no actions shows a process's end only by the next one taking over.
		for pid, other := range s.actors {
			if other != a && other.session == id {
				s.kill(pid)
			}
		}
		s.current, a.session = a, cmp.Or(a.session, id)
	}
	s.command = cmp.Or(payload.Get("tool_input.command").Str, s.command)
	if s.agent.Name == "codex" && payload.Get("transcript_path").Str != "" {
		s.lock(id, name != "SessionEnd")
	}
	recorder := a.Recorder
	recorder.Caller.Getenv = agenttest.AsHosted(a.Caller.Getenv)
	recorder.Serve(context.Background(), strings.NewReader(payload.Raw), io.Discard)
}

// lock takes or drops the lock that Codex holds on a loaded thread.
func (s *stage) lock(id string, held bool) {
	name := ".codex/thread-writer-locks/" + id + ".lock"
	switch {
	case held && s.locks[id] == nil:
		s.writeDated(name, "")
		s.locks[id] = flock.New(s.Path(name))
		must(s.T, s.locks[id].Lock())
	case !held && s.locks[id] != nil:
		must(s.T, s.locks[id].Close())
		delete(s.locks, id)
	}
}

func (s *stage) writePIDFile(line gjson.Result) {
	name := line.Get("file").Str
	if !line.Get("content").IsObject() {
		_ = os.Remove(s.Path(name)) // it may be of a process from before the timeline
		return
	}
	content := agenttest.Object{"startedAt": s.pidFiles[name]["startedAt"], "cwd": s.pidFiles[name]["cwd"]}
	must(s.T, json.Unmarshal([]byte(line.Get("content").Raw), &content))
	for _, field := range []string{"startedAt", "statusUpdatedAt"} {
		if date := line.Get("content." + field); date.Exists() {
			content[field] = session.Time(date.Int()) + s.shift
		}
	}
	process := s.actor(line.Get("content.pid").Int()).Process
	content["pid"], content["procStart"] = process.PID, process.Start
	if s.agent.Name == "qwen" {
		content["procStart"] = proc.BootID() + ":" + process.Start
	}
	s.pidFiles[name] = content
	s.writeDated(name, agenttest.Line(content))
}

func (s *stage) writeDated(name, content string) {
	s.Write(name, content)
	must(s.T, os.Chtimes(filepath.Join(s.Dir, name), time.Now(), time.Now()))
}

// runCommand starts a stand-in for the command that was approved, as the agent would.
func (s *stage) runCommand() {
	_, err := fmt.Fprintln(s.current.orders, shellquote.Join("sh", "-c", "echo; sleep 600; :", s.command), "&")
	must(s.T, err)
	_, err = s.current.says.ReadString('\n')
	must(s.T, err)
}

func (s *stage) kill(pid int64) {
	must(s.T, syscall.Kill(-s.actors[pid].cmd.Process.Pid, syscall.SIGKILL))
	_ = s.actors[pid].cmd.Wait() // it reports the kill
	delete(s.actors, pid)
}

func (s *stage) killAll() {
	for pid := range s.actors {
		s.kill(pid)
	}
	for id := range s.locks {
		s.lock(id, false)
	}
}

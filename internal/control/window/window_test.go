//go:build unix

package window

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

var must = agenttest.Must

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == BecomeCommand {
		fmt.Println(Become(os.Args[2]))
		os.Exit(1)
	}
	m.Run()
}

// rig is Windows on a tmux server of its own, and the sink that they report to.
type rig struct {
	*testing.T
	*Windows
	folder string
	stop   func()

	reading sync.Mutex
	heard   []session.Observation
}

func newRig(t *testing.T) *rig {
	t.Helper()
	if err := Unavailable(); err != nil {
		t.Skip(err)
	}
	dir, err := os.MkdirTemp("", "ww") // t.TempDir is too long for a socket
	must(t, err)
	dir, err = filepath.EvalSymlinks(dir)
	must(t, err)
	r := &rig{T: t, folder: filepath.Join(dir, "#{pid} #(true);"), stop: func() {}}
	must(t, os.Mkdir(r.folder, 0o700))
	r.restart(Options{Dir: filepath.Join(dir, "windows"), Environ: []string{"HOME=" + dir, "TMUX_TMPDIR=" + dir, "PATH=/usr/bin:/bin", "TERM=dumb"}})
	t.Cleanup(func() {
		r.stop()
		for _, w := range r.All() {
			w.signal(syscall.SIGKILL)
		}
		_ = r.tmux("kill-server").Run() // it ends by itself with its last pane
		must(t, os.RemoveAll(dir))
	})
	return r
}

func (r *rig) restart(o Options) {
	r.stop()
	o.Sink = sinkFunc(func(feed string, all []session.Observation) {
		r.reading.Lock()
		defer r.reading.Unlock()
		if feed == FeedName {
			r.heard = all
		}
	})
	ws := New(o)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { ws.Run(ctx) })
	r.Windows, r.stop = ws, func() { cancel(); running.Wait() }
}

type sinkFunc func(feed string, all []session.Observation)

func (f sinkFunc) Rebuild(feed string, all []session.Observation) { f(feed, all) }
func (f sinkFunc) Update(feed string, all []session.Observation)  { f(feed, all) }

func (r *rig) tmux(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), "tmux", args...)
	cmd.Env = r.Environ
	return cmd
}

// shown returns the ids that the sink was last told of, with "?" for a placeholder.
func (r *rig) shown() string {
	r.reading.Lock()
	defer r.reading.Unlock()
	var ids []string
	for _, o := range r.heard {
		if o.Placeholder {
			o.SessionID = "?"
		}
		ids = append(ids, o.SessionID)
	}
	return strings.Join(ids, " ")
}

func (r *rig) await(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain until %s; shown: %q", what, r.shown())
		}
	}
}

// open starts a shell script as the session with this id, which another source tells of at once.
func (r *rig) open(id, script, prompt string) Window {
	r.Helper()
	r.Update("agent", []session.Observation{{SessionID: id, Client: "acme"}})
	w, err := r.Open(r.Context(), scripted(id, script), r.folder, agent.Opening{}, prompt, nil)
	must(r.T, err)
	return w
}

func scripted(id, script string) Program {
	return Program{Name: "acme", Label: "Acme", Path: "/bin/sh", Launch: agent.Launch{
		NewID: func() string { return id },
		Pipes: func(string) bool { return true },
		Args:  func(agent.Opening) []string { return []string{"-c", script} },
	}}
}

func (r *rig) written(name string) (text string) {
	r.Helper()
	r.await(name+" is written", func() bool {
		data, err := os.ReadFile(filepath.Join(r.folder, name))
		text = string(data)
		return err == nil
	})
	return text
}

func (r *rig) awaitNoTrace() {
	r.Helper()
	r.await("no window is left", func() bool {
		files, _ := os.ReadDir(r.Dir)
		names, _ := r.tmux("list-sessions", "-F", "#{session_name}").Output()
		return r.shown() == "" && len(files) == 0 && !strings.Contains(string(names), "whowaits")
	})
}

func TestAWindowGetsItsPromptAsTextAndOutlivesUs(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	users := r.tmux("new-session", "-d", "sleep", "600")
	users.Env = append(users.Env, "WHOWAITS_TOKEN=secret")
	must(t, users.Run())
	prompt := "-x $(touch ran) `id` #{pid} 'é\"\n" + strings.Repeat("long ", 23_000) + ";"
	w := r.open("s", `cat > prompt; env > draft; mv draft env; exec sleep 600`, prompt)
	if env := r.written("env"); strings.Contains(env, "secret") || strings.Contains(env, "TERM=dumb") || !strings.Contains(env, "TMUX_PANE=%1") {
		t.Errorf("its environment is\n%s", env)
	}
	agenttest.Equal(t, "the prompt is whole", r.written("prompt") == prompt, true)
	agenttest.Equal(t, "attach", w.Attach(), "tmux -S "+w.Terminal.Socket+" attach -t "+w.Name)

	r.restart(r.Options)
	agenttest.Equal(t, "after a restart", []any{r.shown(), r.All()[0].Terminal.Ours}, []any{"s", true})
	if refusal, _ := errors.AsType[*session.Refusal](r.Close(t.Context(), "other")); refusal == nil {
		t.Error("a session that is not ours was closed")
	}
	must(t, r.Close(t.Context(), "s"))
	r.awaitNoTrace()
}

func TestAnAgentThatExitsAtOnceFailsTheStart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.settleTime = time.Minute
	_, err := r.Open(t.Context(), scripted("s", "echo no such model; sleep 0.2; exit 2"), r.folder, agent.Opening{}, "", nil)
	if err == nil || !strings.Contains(err.Error(), "no such model") {
		t.Errorf("got %v", err)
	}
	r.awaitNoTrace()
}

func TestAProcessNeverSeemsDeadAsItBecomesTheAgent(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "command")
	for range 10 {
		must(t, command{Args: []string{"/bin/sh", "-c", "echo; read line"}, Dir: "/"}.write(path))
		cmd := exec.CommandContext(t.Context(), os.Args[0], BecomeCommand, path)
		in, err := cmd.StdinPipe()
		must(t, err)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		process, _ := proc.Identify(cmd.Process.Pid)
		var became atomic.Bool
		go func() { _, _ = out.Read(make([]byte, 1)); became.Store(true) }()
		alive := true
		for alive && !became.Load() {
			alive = process.Alive()
		}
		must(t, in.Close())
		_ = cmd.Wait() // read fails at the end of its input
		agenttest.Equal(t, "it was alive throughout", alive, true)
	}
}

func TestAWrapperDoesNotOutliveItsPane(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	w := r.open("s", `trap : HUP; sh -c 'touch ready; exec sleep 600'`, "")
	r.written("ready")
	r.passOnHangups()
	must(t, r.tmux("kill-session", "-t", w.Name).Run())
	r.awaitNoTrace()
}

func TestAWindowFollowsTheSessionInItsPane(t *testing.T) {
	t.Parallel()
	pane := session.Terminal{Kind: session.Tmux, Target: "w:@1.%1", Socket: "/s"}
	in := func(id, target, socket string) session.Observation {
		return session.Observation{SessionID: id, Client: "acme", Terminal: session.Terminal{Kind: session.Tmux, Target: target, Socket: socket}}
	}
	served := func(id, dir string, since session.Time) session.Observation {
		return session.Observation{SessionID: id, Client: "acme", Source: session.SourceAgent, Directory: dir, HeldSince: since}
	}
	w := &Window{Name: "w", Client: "acme", Directory: "/shop", Terminal: pane, Opened: 100}
	ws, now := &Windows{all: []*Window{w}}, session.Time(1000)
	expect := func(want string, says ...session.Observation) {
		t.Helper()
		ws.others = map[string][]session.Observation{"feed": says}
		ws.followLocked(w, now)
		if got, _ := w.ID(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect("w", served("any terminal's", "/shop", 200))
	expect("w", served("older", "/shop", 50), served("elsewhere", "/docs", 200), in("other pane", "%11", "/s"), in("other server", "%1", "/t"))
	expect("first", served("another terminal's", "/shop", 200), in("first", "%1", "/s"))
	expect("first", served("first", "/shop", 200), in("its child", "%1", "/s"))
	expect("cleared", in("cleared", "%1", "/s"))
	expect("cleared")
	now = now.Add(2 * silence)
	expect("w", served("by hand", "/shop", 200))
	expect("cleared", in("cleared", "%1", "/s"))
}

func TestAWindowTakesNoSessionOfAnEarlierServersPane(t *testing.T) {
	t.Parallel()
	ended := exec.CommandContext(t.Context(), "true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	pane := session.Terminal{Kind: session.Tmux, Target: "%0", Socket: "/s"}
	w := &Window{Name: "w", Client: "acme", Terminal: pane, Process: proc.Identity{PID: os.Getpid()}}
	ws := &Windows{all: []*Window{w}, others: map[string][]session.Observation{"feed": {
		{SessionID: "closed", Client: "acme", Terminal: pane, PID: ended.Process.Pid},
	}}}
	ws.followLocked(w, 1000)
	if w.SessionID != "" {
		t.Errorf("it took %s", w.SessionID)
	}
	ws.others["feed"] = append(ws.others["feed"], session.Observation{SessionID: "own", Client: "acme", Terminal: pane, PID: os.Getpid()})
	ws.followLocked(w, 1000)
	if w.SessionID != "own" {
		t.Errorf("it took %q", w.SessionID)
	}
}

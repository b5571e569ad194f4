//go:build unix

package mcpproxy

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// pipes is a client's end of a running wrapper.
type pipes struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func startPipes(t testing.TB, cmd *exec.Cmd) pipes {
	t.Helper()
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	return pipes{cmd, in, bufio.NewReaderSize(out, 64<<10)}
}

// echo sends a line to a server that is cat, and waits for it to come back. So a
// test can play the server too, by sending a response.
func (p pipes) echo(t testing.TB, line string) {
	t.Helper()
	go func() { _, _ = io.WriteString(p.in, line+"\n") }()
	if got, err := p.out.ReadString('\n'); err != nil || got != line+"\n" {
		t.Fatalf("sent %.80q, got %.80q and %v", line, got, err)
	}
}

func (p pipes) exitCode() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

func TestBytesPassUnchanged(t *testing.T) {
	every := make([]byte, 256)
	for i := range every {
		every[i] = byte(i)
	}
	for name, text := range map[string]string{
		"nothing":             "",
		"no trailing newline": hello("editor") + "\r\n\n" + toolCall("1", "{ }"),
		"not JSON":            "Content-Length: 2\r\n\r\n{]\n\"\\" + string(every) + strings.Repeat("[{", 100_000),
		"a batch":             "[" + toolCall("1", "{}") + ",7," + toolCall("2", "{}") + "]\n",
		"a huge line":         toolCall("1", `{"text":"`+strings.Repeat("é", 12<<20)+`"}`) + "\n",
		"a flood":             strings.Repeat(toolCall("1", "{}")+"\n", 3*queueLength),
	} {
		t.Run(name, func(t *testing.T) {
			cmd := wrapper(t, t.TempDir(), "cat")
			var stderr bytes.Buffer
			cmd.Stdin, cmd.Stderr = strings.NewReader(text), &stderr
			out, err := cmd.Output()
			if err != nil || string(out) != text || stderr.Len() > 0 {
				t.Errorf("sent %d bytes, got %d, error %v, stderr %q", len(text), len(out), err, &stderr)
			}
		})
	}
}

func TestEndsAsTheServerDoes(t *testing.T) {
	for script, code := range map[string]int{
		"exit 0": 0, "exit 42": 42, "kill -9 $$": 128 + 9,
		"exec 3<&0; cat <&3 2>&- & exit 3": 3, // what it leaves behind holds its output open
	} {
		cmd := wrapper(t, t.TempDir(), "sh", "-c", "echo last; echo grumble >&2; "+script)
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		p := startPipes(t, cmd) // the client's side stays open
		out, err := io.ReadAll(p.out)
		must(t, err)
		equal(t, script, []any{p.exitCode(), string(out), stderr.String()}, []any{code, "last\n", "grumble\n"})
	}
}

func TestSignalsReachTheServer(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGKILL} {
		p := startPipes(t, wrapper(t, t.TempDir(), "sh", "-c", `trap 'echo bye; exit 7' TERM USR1; echo ready; read line`))
		_, err := p.out.ReadString('\n')
		must(t, err)
		must(t, p.Process.Signal(sig))
		out, err := io.ReadAll(p.out)
		must(t, err)
		want := []any{7, "bye\n"}
		if sig == syscall.SIGKILL {
			want = []any{-1, ""}
		}
		equal(t, sig.String(), []any{p.exitCode(), string(out)}, want)
	}
}

func TestAClientThatStopsReadingEndsTheServer(t *testing.T) {
	cmd := wrapper(t, t.TempDir(), "yes")
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	must(t, out.Close())
	equal(t, "exit code", pipes{Cmd: cmd}.exitCode(), 128+int(syscall.SIGPIPE))
}

func TestCallsGoOnWithoutADataFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, data := range []string{"", file} {
		cmd := wrapper(t, data, "cat")
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		p := startPipes(t, cmd)
		p.echo(t, hello("editor"))
		p.echo(t, toolCall("1", "{}"))
		must(t, p.in.Close())
		equal(t, "the end", []any{p.exitCode(), stderr.String()}, []any{0, ""})
	}
}

func TestCallsGoOnWhileTheDiskHangs(t *testing.T) {
	data, unstick := t.TempDir(), make(chan struct{})
	tap := startTap(&Options{Data: func() string { <-unstick; return data }}, "shop")
	text := strings.Repeat(`{"method":"ping"}`+"\n", queueLength+5)
	var out strings.Builder
	(&relay{}).run(&out, strings.NewReader(text), tap.scanner(true))
	equal(t, "bytes passed", out.Len(), len(text))

	close(unstick)
	tap.close()
	<-tap.done
	equal(t, "the record", story(readLog(t, data)), []string{"5 messages passed by faster than they could be recorded"})
}

func TestAKilledWrapperIsNoLongerLive(t *testing.T) {
	data := t.TempDir()
	live := func() int {
		all, err := folderIn(data).observe()
		must(t, err)
		return len(all)
	}
	p := startPipes(t, wrapper(t, data, "cat"))
	p.echo(t, hello("editor"))
	for deadline := time.Now().Add(time.Minute); live() == 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never showed as live")
		}
	}
	tomorrow := time.Now().Add(24 * time.Hour)
	folderIn(data).prune(tomorrow)
	must(t, p.Process.Kill())
	p.exitCode()
	equal(t, "live wrappers", live(), 0)

	folderIn(data).prune(time.Now().Add(-keepLogs))
	equal(t, "the client of a log that is recent, and was in use", readLog(t, data).Details.Client, "editor")
	folderIn(data).prune(tomorrow)
	left, _ := filepath.Glob(filepath.Join(data, Name, "*", "*"))
	equal(t, "what is left", []any{readLog(t, data).Details.Client, len(left)}, []any{"", 0})
}

// BenchmarkRoundTrip times a call and its result, each sent through cat and back.
func BenchmarkRoundTrip(b *testing.B) {
	for _, result := range []struct {
		name string
		size int
	}{{"small", 10}, {"1MB", 1e6}} {
		answer := `{"id":1,"result":{"text":"` + strings.Repeat("x", result.size) + `"}}`
		run := func(b *testing.B, cmd *exec.Cmd) {
			b.Helper()
			p := startPipes(b, cmd)
			for b.Loop() {
				p.echo(b, toolCall("1", `{"query":"tea"}`))
				p.echo(b, answer)
			}
			must(b, p.in.Close())
			equal(b, "exit code", p.exitCode(), 0)
		}
		b.Run(result.name+"/bare", func(b *testing.B) { run(b, exec.CommandContext(b.Context(), "cat")) })
		b.Run(result.name+"/wrapped", func(b *testing.B) { run(b, wrapper(b, b.TempDir(), "cat")) })
	}
}

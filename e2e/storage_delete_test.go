//go:build e2e && linux

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
)

// wordsIn returns a file for each word that fits a pattern anywhere in a folder, also within zstd frames.
func wordsIn(t *testing.T, folder string, pattern *regexp.Regexp) map[string]string {
	t.Helper()
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(4<<20))
	check(t, err)
	defer decoder.Close()
	found := map[string]string{}
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.Type().IsRegular() {
			data, err = os.ReadFile(path)
		}
		for text, rest := data, data; ; rest = rest[1:] {
			for _, word := range pattern.FindAll(text, -1) {
				found[string(word)] = path
			}
			at := bytes.Index(rest, []byte("\x28\xb5\x2f\xfd"))
			if at < 0 {
				break
			}
			rest = rest[at:]
			text, _ = decoder.DecodeAll(rest, nil) // it ends where the frames do
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
	return found
}

var doomedWords = regexp.MustCompile(`qzdoomed[a-z]+`)

func awaitNoDoomedWords(t *testing.T, folder string) {
	t.Helper()
	eventually(t, func() string {
		return difference("words in "+folder, map[string]string{}, wordsIn(t, folder, doomedWords))
	})
}

// crowd writes turns of many sizes, in which the sessions named doomed-N use words of their own.
type crowd struct {
	*world
	random   *rand.Rand
	sessions []*agenttest.Claude
	prompts  map[string]int
}

func newCrowd(w *world, size int) *crowd {
	c := &crowd{world: w, random: rand.New(rand.NewPCG(11, 4)), prompts: map[string]int{}}
	for i := range size {
		c.sessions = append(c.sessions, &agenttest.Claude{ID: fmt.Sprint([]string{"doomed-", "spared-", "spared-"}[i%3], i), Clock: agenttest.LongAgo()})
		w.write(c.sessions[i].File(), "")
	}
	return c
}

func (c *crowd) speak(d daemon) {
	for _, s := range c.sessions {
		say := func(part string, most int) string {
			var text strings.Builder
			for range 1 + c.random.IntN(most) {
				fmt.Fprintf(&text, "qz%s%s %x ", s.ID[:6], part, c.random.Uint32())
			}
			return text.String()
		}
		c.prompts[s.ID]++
		call := fmt.Sprint("call", c.prompts[s.ID])
		c.files().Append(s.File(), s.User(say("prompt", 20))+s.Bash(call, say("command", 3))+s.Result(call, say("output", 300), false)+s.Reply(say("reply", 200)))
	}
	c.await(d)
}

func (c *crowd) await(d daemon) {
	eventually(c.t, func() string {
		page, got := d.api().Sessions("limit=100"), map[string]int{}
		for _, s := range append(page.Sessions, page.Running...) {
			got[s.ID] = s.Prompts
		}
		return difference("prompts", c.prompts, got)
	})
}

// live has doomed-0 named, ask for a permission and be answered.
func (c *crowd) live(program string, d daemon) {
	d.patch("/api/agents/doomed-0", `{"title": "qzdoomedtitle"}`)
	c.allowThroughHook(program, d, "doomed-0", "qzdoomedtimeline --now")
	eventually(c.t, func() string {
		return difference("the timeline has the command", true, strings.Contains(dump(d.entries("doomed-0")), "qzdoomedtimeline"))
	})
}

func (c *crowd) deleteDoomed(d daemon) {
	for i := 0; i < len(c.sessions); i += 3 {
		check(c.t, d.DeleteSession(c.t.Context(), c.sessions[i].ID))
		delete(c.prompts, c.sessions[i].ID)
	}
}

func TestDeletedWordsAreGone(t *testing.T) {
	t.Parallel()
	eachWriter(t, func(t *testing.T, program string) {
		c := newCrowd(newWorld(t), 60)
		d := c.startProgram(program, "--data", c.data).indexed()
		for range 3 {
			c.speak(d)
		}
		c.live(program, d)
		d.stop(syscall.SIGTERM)
		if program != binary { // its restore sets the database aside
			c.mustRun(program, "backup", filepath.Join(c.dir, "earlier"), "--data", c.data)
			c.mustRun(program, "restore", filepath.Join(c.dir, "earlier"), "--data", c.data)
			d = c.startProgram(program, "--data", c.data).indexed()
			c.speak(d)
		} else {
			spoil(t, c.database(), garbageHeader)
			d = c.serve()
			c.speak(d)
		}
		d.stop(syscall.SIGTERM)
		d = c.serve()
		equal(t, "kinds of words at first", 6, len(wordsIn(t, c.data, regexp.MustCompile(`qzdoomed(prompt|command|output|reply|title|timeline)`))))

		c.deleteDoomed(d)
		d.Stop(syscall.SIGKILL)
		backup := filepath.Join(c.dir, "backup")
		c.cli("backup", backup)
		equal(t, "words in the backup", map[string]string{}, wordsIn(t, backup, doomedWords))
		d = c.serve()
		awaitNoDoomedWords(t, c.data)
		c.await(d)
		equal(t, "a search finds the others", true, len(get[*document](d, "/api/search?q=qzsparedoutput").Get("results").Array()) > 0)
		d.stop(syscall.SIGTERM)
		var verdict string
		ask(t, c.database(), `PRAGMA integrity_check`, &verdict)
		equal(t, "SQLite's verdict", "ok", verdict)
	})
}

func TestDeletedWordsAreGoneFromEveryMachine(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	c := newCrowd(newWorld(t), 3)
	d := c.serve()
	c.speak(d)
	d.stop(syscall.SIGTERM)
	c.join("laptop", url).cli("import")
	d = c.serve()
	c.speak(d)
	c.live(binary, d)
	c.deleteDoomed(newWorld(t).join("desk", url).serve())
	awaitNoDoomedWords(t, c.data)
	mentions(t, string(readFile(t, filepath.Join(c.data, "forgotten.jsonl"))), "doomed-0")
}

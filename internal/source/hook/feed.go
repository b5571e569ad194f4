package hook

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// FeedName returns the name of the feed that reads an agent's hooks.
func FeedName(agentName string) string { return agentName + " hooks" }

// Feed reads what an agent's hooks record, and answers the asks that they wait on.
type Feed struct {
	agent.FolderFeed
	answering sync.Map // the ids of the asks whose answers are on their way

	agentName string
	away      AwayMode
	spare     folder // empty if none is read

	key     privateKey         // see Exclude
	offers  offers             // as of the last read
	cursors map[string]*cursor // by path; nil before the first read
}

// NewFeed returns the feed that reads what an agent's hooks record in the data folder.
func NewFeed(data, agentName string) *Feed {
	f := &Feed{agentName: agentName, away: AwayMode{Data: data}}
	f.Label, f.Dir, f.Read = FeedName(agentName), string(folderOf(data, agentName)), f.read
	return f
}

// WithSpare has f read a Spare folder too, if that is not "". It raises no event, so the timer finds its changes.
func (f *Feed) WithSpare(spare string) *Feed {
	if spare != "" {
		f.spare = folderOf(spare, f.agentName)
	}
	return f
}

// cursor is how far one process file has been passed on.
type cursor struct {
	file    fs.FileInfo
	data    []byte // that content came from
	content *processFile
	steps   int
	shown   map[string]step // by holder
}

// read passes on one more change of each process file, so that a burst loses none. The
// first read goes straight to the present.
func (f *Feed) read() ([]session.Observation, error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.cursors = nil
		return nil, err
	}
	var all []session.Observation
	cursors := make(map[string]*cursor, len(f.cursors))
	met := offers{}
	for i, entry := range slices.Concat(entries, f.spareEntries(entries)) {
		if !strings.HasSuffix(entry.Name(), processSuffix) || !entry.Type().IsRegular() {
			continue
		}
		path, spared := filepath.Join(f.Dir, entry.Name()), i >= len(entries)
		if spared {
			path = filepath.Join(string(f.spare), entry.Name())
		}
		c := cmp.Or(f.cursors[path], &cursor{})
		// Checked before the file is read, so that a process's last change is not lost when it dies.
		dead := c.content != nil && !c.content.Process.Alive()
		switch fresh, err := c.load(path, f.key); {
		case err != nil:
			f.cursors = nil
			return nil, err
		case c.content == nil:
			continue
		case fresh:
			dead = f.cursors == nil && !c.content.Process.Alive()
		}
		if f.cursors == nil {
			c.jump()
		}
		moved := c.advance()
		over := dead && !moved
		if over && !spared {
			removeProcessFile(path)
			continue
		}
		cursors[path] = c
		if !over { // a spare file stays until a hook sweeps it away
			all = append(all, f.observations(c, spared, met)...)
		}
	}
	f.cursors, f.offers = cursors, met
	return all, nil
}

// observations returns what the holders of one process file say, and adds their offers to met.
func (f *Feed) observations(c *cursor, spared bool, met offers) (all []session.Observation) {
	for _, holder := range slices.Sorted(maps.Keys(c.shown)) {
		if spared {
			all = append(all, f.statusOnly(new(c.observe(holder))))
			continue
		}
		s := c.shown[holder]
		open, hidden := met.follow(folder(f.Dir), &s, f.offers, f.key)
		says := s.Says
		if !hidden { // or else nothing can be approved in the terminal
			says = c.observe(holder)
		}
		if says.Status == session.Blocked && len(open) == 0 && c.content.InTerminal && proc.LacksTerminal(says.PID) {
			continue // it has outlived its terminal, and nobody can answer it any more
		}
		says.Asks, says.TakesReplies = open, f.takesReplies(&s)
		if len(open) > 0 || says.TakesReplies || says.TakesStops {
			says.Route = f.Label
		}
		all = append(all, says)
	}
	return all
}

// load reads the process file if it has changed, and reports whether it is another process's.
// It fails only if we lack descriptors or memory.
func (c *cursor) load(path string, key privateKey) (fresh bool, _ error) {
	info, err := os.Stat(path)
	// Two writes can share a modification time, so a recent one proves nothing.
	if err != nil || c.file != nil && info.ModTime().Equal(c.file.ModTime()) && time.Since(info.ModTime()).Abs() > 2*time.Second {
		return false, nil
	}
	data, err := agent.ReadFile(path, maxPayload)
	if proc.Shortage(err) {
		return false, err
	}
	c.file = info
	if err != nil || bytes.Equal(data, c.data) {
		return false, nil
	}
	pf, err := decodeProcessFile(data)
	if err != nil {
		return false, nil
	}
	fresh = c.content == nil || !pf.Process.AliveAt.Equal(c.content.Process.AliveAt)
	if fresh {
		c.steps, c.shown = 0, map[string]step{}
	}
	pf.reveal(key)
	c.data, c.content = data, pf
	return fresh, nil
}

func (c *cursor) jump() {
	c.steps, c.shown = c.content.Steps, map[string]step{}
	for _, t := range c.content.Threads {
		c.shown[t.Says.Holder] = t.step()
	}
}

// advance takes steps until one changes what is shown, and reports whether one did.
func (c *cursor) advance() bool {
	for c.steps != c.content.Steps {
		next := len(c.content.Trail) - (c.content.Steps - c.steps)
		if next < 0 || next >= len(c.content.Trail) {
			c.jump()
			return true
		}
		c.steps++
		s := c.content.Trail[next]
		before := c.shown[s.Says.Holder]
		c.shown[s.Says.Holder] = s
		if s.Says.SessionID == "" {
			delete(c.shown, s.Says.Holder)
		}
		if !reflect.DeepEqual(before.Says, c.shown[s.Says.Holder].Says) {
			return true
		}
	}
	return false
}

// observe returns what a holder says. Most agents fire no hook when a command is
// approved, but the command then runs, as a process of theirs.
func (c *cursor) observe(holder string) session.Observation {
	s := c.shown[holder]
	if s.Command == "" {
		return s.Says
	}
	first := s.lookout == nil
	if first {
		s.lookout = &proc.Lookout{PID: s.Says.PID, Command: s.Command, Since: time.UnixMilli(int64(s.Says.At))}
	}
	if s.lookout.Running() {
		s.Command, s.Says.Status, s.Says.Reason, s.Says.Ask, s.Says.At = "", session.Working, "", nil, session.Now()
		if first {
			s.Says.At = 0 // it was approved at a time that nobody saw
		}
	}
	c.shown[holder] = s
	return s.Says
}

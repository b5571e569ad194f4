package takeout

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// State says what an agent would remember of a session that it resumed.
type State string

// The states.
const (
	Present    State = "present"    // all of it, as far as is known
	Partial    State = "partial"    // only a part
	Restorable State = "restorable" // nothing, until files are put back
	Lost       State = "lost"       // nothing, and we cannot change that
)

// Plan is how a session's transcript stands with its agent.
type Plan struct {
	State State
	// Reason explains any state but Present, as a clause with no full stop.
	Reason string
	// Environ is what the agent needs to find a session of a further folder, as NAME=VALUE.
	Environ []string

	files []file // in the order of writing: the one that the agent looks for is last
}

// Paths returns the files that putting back would add, the session's own transcript first.
func (p *Plan) Paths() []string {
	paths := []string{}
	for _, f := range slices.Backward(p.files) {
		paths = append(paths, f.path())
	}
	return paths
}

func lost(format string, args ...any) Plan {
	return Plan{State: Lost, Reason: fmt.Sprintf(format, args...)}
}

// Plan looks at the files that a session's agent would resume it from. It writes nothing.
func (o *Takeout) Plan(ctx context.Context, id string) (Plan, error) {
	s, err := o.current(ctx, id)
	if err != nil {
		return Plan{}, err
	}
	if s.Machine.ID != o.MachineID {
		return lost("this session is on another machine, %s", s.Machine.Name), nil
	}
	h, err := o.sessionCopy(id)
	if err != nil {
		return Plan{}, err
	}
	p := planning{Takeout: o, session: &s, sessionCopy: h}
	p.transcripts = slices.DeleteFunc(slices.Clone(h.transcripts), func(t *ingest.Transcript) bool { return t.Log == nil || t.Agent != s.Client })
	var head *ingest.Transcript
	if len(p.transcripts) > 0 {
		if head, err = p.head(); err != nil {
			return Plan{}, err
		}
	} else if len(h.transcripts) > 0 {
		head = h.transcripts[len(h.transcripts)-1]
	}
	home := o.homeOf(s.Client, head)
	p.label, p.logs = home.Label, home.Logs
	switch {
	case home.Away():
		return lost("this session is from %s, which is missing or empty; mount it, or take it out of agent_folders", home.Folder), nil
	case len(p.transcripts) > 0 && home.Resume != nil:
		plan, err := p.make(ctx, head)
		plan.Environ = home.Environ
		return plan, err
	case !s.SourceMissing:
		return Plan{State: Present, Environ: home.Environ}, nil
	case len(h.transcripts) > 0:
		return lost("%s, and whowaits does not write to %s's database", p.gone(), p.label), nil
	default:
		return lost("%s, and whowaits has the conversation but not that file", p.gone()), nil
	}
}

// planning is the making of one Plan.
type planning struct {
	*Takeout
	sessionCopy
	locator
	session *session.Session
	label   string // of its agent
}

func (p *planning) gone() string {
	return "the transcript that " + p.label + " would resume from is gone"
}

func (p *planning) make(ctx context.Context, head *ingest.Transcript) (Plan, error) {
	missing, whole, err := p.lineage(ctx, head)
	if err != nil {
		return Plan{}, err
	}
	beyond, alone, err := p.messagesWithoutTranscript(head)
	if err != nil {
		return Plan{}, err
	}
	found, there := p.find(head)
	switch {
	case alone:
		return lost("%s, and whowaits has the conversation but not that file", p.gone()), nil
	case !whole:
		return lost("this session goes on from an earlier transcript that is gone, and whowaits has no copy of that"), nil
	case len(missing) == 0:
		return p.compareFile(head, found, beyond)
	}
	plan := Plan{State: Restorable, Reason: p.gone()}
	if there {
		plan.Reason = "an earlier transcript, which this session goes on from, is gone"
	} else if plan.files, err = p.companions(ctx); err != nil {
		return Plan{}, err
	}
	for _, t := range slices.Backward(missing) {
		if fits, err := fitsItsName(t); err != nil || !fits {
			return lost("%s, and its copy does not have the name of one of %s's transcripts", plan.Reason, p.label), err
		}
		needed, err := t.NeededFiles()
		if err != nil {
			return Plan{}, err
		}
		for _, n := range needed {
			f := file{root: t.Log.Root, name: n.Name, write: func(w io.Writer) error { _, err := io.WriteString(w, n.Content); return err }}
			if _, there := at(f); there {
				continue
			}
			if n.Content == "" {
				return lost("%s, and whowaits has no copy of %s, which %s needs beside it", plan.Reason, path.Base(n.Name), p.label), nil
			}
			plan.files = append(plan.files, f)
		}
		plan.files = append(plan.files, fileOf(t))
	}
	if head.Log.Marker != nil {
		return p.withMarker(plan, head)
	}
	return plan, nil
}

// head returns the transcript that the agent opens to resume the session.
func (p *planning) head() (*ingest.Transcript, error) {
	head := p.transcripts[len(p.transcripts)-1]
	if head.Log.Base != nil || len(p.transcripts) == 1 {
		return head, nil
	}
	// The others are stubs, or earlier forms of it.
	most := 0
	for _, t := range p.transcripts {
		n, err := t.Spoken()
		if err != nil {
			return nil, err
		}
		if n >= most {
			head, most = t, n
		}
	}
	return head, nil
}

// lineage returns those that the agent lacks of t and of the transcripts that it goes on
// from, latest first. whole is false if one is neither there nor kept.
func (p *planning) lineage(ctx context.Context, t *ingest.Transcript) (missing []*ingest.Transcript, whole bool, err error) {
	var needed int64
	for met := map[string]bool{}; !met[t.Name]; {
		met[t.Name] = true
		if _, there := p.find(t); !there {
			if t.Length() < needed {
				return nil, false, nil
			}
			missing = append(missing, t)
		}
		if t.Log.Base == nil {
			break
		}
		first, _, err := t.FirstLine()
		if err != nil {
			return nil, false, err
		}
		var ending string
		ending, needed = t.Log.Base(first)
		if ending == "" {
			break
		}
		t, err = p.ancestorTranscript(ctx, ending)
		if t == nil {
			return missing, slices.ContainsFunc(slices.Collect(maps.Keys(p.all())), func(name string) bool { return strings.HasSuffix(name, ending) }), err
		}
	}
	return missing, true, nil
}

// ancestorTranscript returns the transcript whose name has this ending, of the session or of one that it
// was forked from, or nil. What has left the history is not looked at, even if its files are still there.
func (p *planning) ancestorTranscript(ctx context.Context, ending string) (*ingest.Transcript, error) {
	for id, met := p.session.ID, map[string]bool{}; id != "" && !met[id]; {
		record, err := p.Store.Record(ctx, id)
		if errors.Is(err, session.ErrNotFound) {
			break
		} else if err != nil {
			return nil, err
		}
		h, err := p.Takeout.sessionCopy(id)
		if err != nil {
			return nil, err
		}
		for _, t := range h.transcripts {
			if t.Log != nil && strings.HasSuffix(t.Name, ending) {
				return t, nil
			}
		}
		met[id], id = true, record.ForkedFrom
	}
	return nil, nil
}

// messagesWithoutTranscript reports whether the session has prompts or replies that no kept transcript does,
// and whether those are all that it has.
func (p *planning) messagesWithoutTranscript(head *ingest.Transcript) (some, all bool, err error) {
	if p.own == nil {
		return false, false, nil
	}
	if n, err := p.own.Spoken(); n == 0 || err != nil {
		return false, false, err
	}
	n, err := head.Spoken()
	return true, n == 0, err
}

// compareFile compares the agent's file with what is kept of it.
func (p *planning) compareFile(head *ingest.Transcript, found string, beyond bool) (Plan, error) {
	info, err := os.Stat(found)
	if err != nil || !info.Mode().IsRegular() {
		return lost("%s is not a file that %s can read, and whowaits replaces nothing", found, p.label), nil //nolint:nilerr // it is the answer
	}
	if head.Woven() || info.Size() < head.Length() {
		kept, err := head.Spoken()
		if err != nil {
			return Plan{}, err
		}
		has, err := head.SpokenIn(found)
		if err != nil {
			return lost("%s cannot be read: %v", found, err), nil
		}
		advice := "whowaits never changes an agent's file, but can put back the whole once you have moved " + found + " out of " + p.label + "'s folder"
		switch {
		case has == 0 && kept > 0:
			return lost("the transcript that %s has now holds none of the conversation; %s", p.label, advice), nil
		case has < kept && lostItsStart(head, found):
			return lost("the transcript that %s has now has lost its start, which names the session; %s", p.label, advice), nil
		case has < kept:
			return Plan{State: Partial, Reason: fmt.Sprintf("%s will remember only part of this session, since its transcript has %d of the %d prompts and replies; %s",
				p.label, has, kept, advice)}, nil
		}
	}
	if beyond || head.Damaged() {
		return Plan{State: Partial, Reason: p.label + " may remember only part of this session, since an earlier part of its transcript is lost"}, nil
	}
	return Plan{State: Present}, nil
}

// lostItsStart reports whether the agent's file of lines no longer says whose it is, as when it was deleted and appended to.
func lostItsStart(t *ingest.Transcript, found string) bool {
	if t.Kind != originals.Lines || ingest.Unpacked(found) != found {
		return false
	}
	file, _, err := agent.Open(found)
	if err != nil {
		return false
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, agent.MaxStateFile)).ReadString('\n') // the id comes early in a long line
	return t.Log.Identify(found, first) == ""
}

// companions returns what the agent lacks of the session's subagents and attachments.
func (p *planning) companions(ctx context.Context) (missing []file, err error) {
	subagents, err := p.subagents(ctx, p.session.ID)
	if err != nil {
		return nil, err
	}
	files, err := p.attachments()
	for _, h := range subagents {
		attachments, failure := h.attachments()
		files, err = append(files, attachments...), errors.Join(err, failure)
		for _, t := range h.transcripts {
			if t.Log == nil || t.Agent != p.session.Client {
				continue
			}
			fits, failure := fitsItsName(t)
			if _, there := p.find(t); fits && !there {
				files = append(files, fileOf(t))
			}
			err = errors.Join(err, failure)
		}
	}
	return slices.DeleteFunc(files, func(f file) bool { _, there := at(f); return there || !isPlain(f.name) }), err
}

// fitsItsName reports whether t, under its name, would be a transcript of its own session.
func fitsItsName(t *ingest.Transcript) (bool, error) {
	if !isPlain(t.Name) || !t.Log.Match(t.Name) || strings.Count(t.Name, "/") > t.Log.Depth {
		return false, nil
	}
	first, _, err := t.FirstLine()
	return err == nil && t.Log.Identify(path.Join(t.Log.Root, t.Name), first) == t.Session, err
}

// withMarker adds the file that says whose folder head lies in, unless it is there.
func (p *planning) withMarker(plan Plan, head *ingest.Transcript) (Plan, error) {
	directory := p.session.Directory
	marker := file{root: head.Log.Root, name: head.Log.Marker(head.Name), write: func(w io.Writer) error {
		_, err := io.WriteString(w, directory)
		return err
	}}
	switch content, err := agent.ReadFile(marker.path(), agent.MaxStateFile); {
	case directory == "":
	case errors.Is(err, fs.ErrNotExist):
		plan.files = slices.Insert(plan.files, 0, marker)
	case err != nil:
		return Plan{}, err
	case strings.Trim(string(content), "\uFEFF \t\r\n") != directory:
		return lost("%s, and %s has given the folder that it lay in to another project", plan.Reason, p.label), nil
	}
	return plan, nil
}

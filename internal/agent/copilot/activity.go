package copilot

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

const (
	// longestTail is how much of a transcript's end is read at once. An ask that lies before that is not seen.
	longestTail = 16 << 20
	// mostWaits is how many open asks are kept. They are the oldest.
	mostWaits = 256
)

// activity follows the end of a held session's transcript, for the asks that are open.
type activity struct {
	path  string
	since session.Time // earlier records are another process's
	// file is the transcript as it was last read, up to offset.
	file   fs.FileInfo
	offset int64

	waits []wait       // oldest first
	moved session.Time // when the latest turn began, or went on after a wait
}

func newActivity(lockPath string, since session.Time) *activity {
	return &activity{path: filepath.Join(filepath.Dir(lockPath), "events.jsonl"), since: since}
}

func (a *activity) oldest() *wait {
	if len(a.waits) == 0 {
		return nil
	}
	return &a.waits[0]
}

// refresh reads the whole lines that are new. If it cannot, all stays as it was.
func (a *activity) refresh() {
	info, err := os.Stat(a.path)
	if err != nil || os.SameFile(info, a.file) && info.Size() == a.file.Size() {
		return
	}
	file, info, err := agent.Open(a.path)
	if err != nil {
		return
	}
	defer file.Close()
	from := a.offset
	if !os.SameFile(info, a.file) || info.Size() < a.file.Size() { // a rewind writes it anew
		from = 0
	}
	from = max(from, info.Size()-longestTail)
	tail := make([]byte, info.Size()-from)
	if _, err := file.ReadAt(tail, from); err != nil {
		return
	}
	if from != a.offset {
		a.waits = nil
	}
	tail = tail[:bytes.LastIndexByte(tail, '\n')+1]
	a.file, a.offset = info, from+int64(len(tail))
	for line := range bytes.Lines(tail) {
		a.follow(string(line))
	}
}

func (a *activity) follow(line string) {
	r := readRecord(line, nil)
	if r.at < a.since || !agent.ValidObject(line) {
		return
	}
	switch r.kind {
	case "user.message", "assistant.turn_start":
		// A turn that a background job wakes has no prompt. Each later request to the model has a higher turnId.
		if r.agentID == "" && r.text("turnId") == "0" {
			a.moved = r.at
		}
	case "permission.requested":
		if !r.data.Get("resolvedByHook").Bool() {
			a.open(r, permissionWait(r.data))
		}
	case "tool.execution_start":
		if w, waits := toolWait(r.data); waits {
			a.open(r, w)
		}
	case "permission.completed":
		a.close(r, func(w wait) bool { return w.ask.ID == r.text("requestId") })
	case "tool.execution_complete":
		a.close(r, func(w wait) bool { return w.callID == r.text("toolCallId") })
	case "abort", "session.error", "subagent.completed", "subagent.failed":
		a.close(r, func(w wait) bool { return w.agentID == r.agentID })
	}
}

func (a *activity) open(r *record, w wait) {
	w.agentID, w.ask.At = r.agentID, r.at
	w.ask.Action.Clean()
	w.ask.Action, w.ask.Detail = w.ask.Action.Bounded(), session.Clean(w.ask.Detail)
	if len(w.ask.Detail) > session.MaxAskDetail {
		w.ask.Detail, w.step = "", nil
	}
	if w.ask.ID != "" && len(a.waits) < mostWaits {
		a.waits = append(a.waits, w)
	}
}

func (a *activity) close(r *record, ends func(wait) bool) {
	if slices.ContainsFunc(a.waits, ends) {
		a.waits, a.moved = slices.DeleteFunc(a.waits, ends), r.at
	}
}

package hook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// maxSpareFiles is how many entries of a spare folder are looked at.
const maxSpareFiles = 1024

// Spare returns the folder in which hooks record when they may not write to the data folder,
// or "" with no home. Agents' sandboxes allow writes under ~/.cache.
//
// So whatever runs in such a sandbox can write there too, and could put links there. The daemon
// therefore changes nothing in it, and takes only status from it. No answer passes through it,
// and it holds no readable text, which the daemon could not clear.
func Spare(home, data string) string {
	if !filepath.IsAbs(home) {
		return ""
	}
	return filepath.Join(home, ".cache", "whowaits", fmt.Sprintf("%.8x", sha256.Sum256([]byte(filepath.Clean(data)))))
}

// needsSpare reports whether a process's events should go to the spare folder, after this
// error in the data folder. One that has a file there already is read from that alone.
func (r *Recorder) needsSpare(err error) bool {
	if r.Spare == "" || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return false
	}
	_, err = os.Stat(folderOf(r.Data, r.Agent.Name).processPath(r.Process.PID))
	return err != nil
}

// spareEntries returns those of the spare folder that are small, and have no namesake in the data folder.
func (f *Feed) spareEntries(own []fs.DirEntry) []fs.DirEntry {
	if f.spare == "" {
		return nil
	}
	// A FIFO in its place must not hold us up.
	dir, err := os.OpenFile(string(f.spare), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(maxSpareFiles) // what it gave counts
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		info, err := entry.Info()
		return err != nil || info.Size() > agent.MaxStateFile || slices.ContainsFunc(own, func(other fs.DirEntry) bool { return other.Name() == entry.Name() })
	})
}

// statusOnly returns what is believed of an observation from the spare folder. It
// names what stays, so that a field which is added is left out by default.
func (f *Feed) statusOnly(o *session.Observation) session.Observation {
	says := session.Observation{
		SessionID: session.Excerpt(o.SessionID, session.TitleLength), Source: session.SourceHook, Client: f.agentName,
		Holder: "spare " + o.Holder, HeldSince: o.HeldSince, PID: o.PID, Directory: session.Cut(session.Clean(o.Directory), maxPath),
		Status: session.Unknown, At: o.At, Heard: o.Heard, Started: o.Started, Ended: o.Ended, Unsure: o.Unsure, Background: o.Background,
	}
	if slices.Contains([]session.Status{session.Working, session.Blocked, session.Idle}, o.Status) {
		says.Status = o.Status
	}
	if slices.Contains([]session.Reason{session.Permission, session.Question, session.Dialog}, o.Reason) {
		says.Reason = o.Reason
	}
	if slices.Contains([]session.Outcome{session.Completed, session.Cancelled, session.Failed, session.RateLimited}, o.Outcome) {
		says.Outcome = o.Outcome
	}
	if a := o.Ask; a != nil {
		says.Ask = &session.Ask{
			ID: session.Excerpt(a.ID, session.TitleLength), Kind: says.Reason, At: a.At, Subagent: session.Excerpt(a.Subagent, session.TitleLength),
			Summary: session.Cut(session.Clean(a.Summary), maxPath), Options: a.Options, Action: a.Action.Bounded(),
		}
	}
	return says
}

package claude

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// switchTime is how long after a change of session "busy" may mean only that.
const switchTime = 500 * time.Millisecond

// statusFile is the file that each Claude Code process keeps about itself.
type statusFile = agent.PIDFile[memory]

type memory struct {
	switched session.Time     // when we saw the process change session
	pane     session.Terminal // from its environment, which alone names a Herdr pane or a tmux server
	domain   string           // its pidDomain, if that is not ours
}

func newStatusFeed(dir string) agent.Feed {
	// The .key files beside these are the agent's secrets.
	folder := &agent.PIDFolder[memory]{Dir: dir, Match: func(name string) bool { return strings.HasSuffix(name, ".json") }, Parse: followStatus}
	return &agent.FolderFeed{Label: "claude status files", Dir: dir, Read: folder.Read}
}

func followStatus(name, data string, last statusFile) (statusFile, bool) {
	file, ok := parseStatus(name, data)
	says, m := &file.Says, &file.Memory
	if !ok || says.SessionID == "" {
		return file, ok
	}
	if m.domain != "" {
		// The file outlives its process, so one that we cannot find tells nothing of the present.
		found := says.Holder == last.Says.Holder && m.domain == last.Memory.domain
		if found {
			file.Process = last.Process
		} else {
			file.Process, found = contained(m.domain, file.Process)
		}
		if !found {
			return statusFile{}, true
		}
		says.PID, says.Terminal = file.Process.PID, session.Terminal{} // its tmux is out of our reach
	}
	switch {
	case says.Holder != last.Says.Holder && m.domain != "":
	case says.Holder != last.Says.Holder:
		m.pane = session.TerminalOf(proc.Getenv(file.Process.PID))
	case says.SessionID != last.Says.SessionID:
		m.pane, m.switched = last.Memory.pane, session.Now()
	default:
		*m = last.Memory
	}
	if m.pane.Kind == session.Herdr {
		says.Terminal = m.pane
	} else if says.Terminal.Kind == session.Tmux {
		says.Terminal.Socket = m.pane.Socket
	}
	// /clear and /resume change the id but keep the date of the old session's status.
	if says.At < m.switched && says.Status == session.Working && session.Now() < m.switched.Add(switchTime) {
		says.Status = session.Unknown // it is busy with the switch
	}
	says.At = max(says.At, m.switched)
	return file, true
}

// statusDocument returns nothing for a file that is half written.
func statusDocument(data string) gjson.Result {
	data = strings.TrimPrefix(data, "\uFEFF")
	if !agent.ValidObject(data) {
		return gjson.Result{}
	}
	return gjson.Parse(data)
}

// isDormant reports whether a process holds no session. A spare one awaits its first
// job. A parked one has handed its work to another, and keeps its last status.
func isDormant(doc gjson.Result) bool {
	return doc.Get("spare").Bool() || doc.Get("parkedJobId").Str != ""
}

func parseStatus(name, data string) (statusFile, bool) {
	doc := statusDocument(data)
	if !doc.Exists() || isDormant(doc) {
		return statusFile{}, doc.Exists()
	}
	process := proc.Identity{PID: int(doc.Get("pid").Int()), Start: doc.Get("procStart").String()}
	started := session.Time(max(doc.Get("startedAt").Int(), 0))
	if started != 0 {
		process.AliveAt = time.UnixMilli(int64(started))
	}
	says := session.Observation{
		SessionID: session.Excerpt(doc.Get("sessionId").Str, session.TitleLength),
		Source:    session.SourceAgent,
		Holder:    fmt.Sprint(name, " ", process.Start),
		HeldSince: started,
		At:        session.Time(max(doc.Get("statusUpdatedAt").Int(), 0)),
		Client:    Name, AsksInOrder: true,
		Directory: session.Clean(doc.Get("cwd").Str),
		PID:       process.PID,
	}
	says.Status, says.Reason = status(doc)
	if doc.Get("nameSource").Str != "derived" {
		says.Title = session.Excerpt(doc.Get("name").Str, session.TitleLength)
	}
	if pane := doc.Get("tmux").Str; pane != "" {
		says.Terminal = session.Terminal{Kind: "tmux", Target: session.Excerpt(pane, session.TitleLength)}
	}
	file := statusFile{Process: process, Says: says}
	if domain := doc.Get("pidDomain").Str; isForeign(domain) {
		file.Memory.domain = domain
	}
	return file, true
}

func status(doc gjson.Result) (session.Status, session.Reason) {
	switch strings.ToLower(doc.Get("status").Str) {
	case "busy":
		return session.Working, ""
	case "idle", "shell": // at the prompt, with or without a shell left running
		return session.Idle, ""
	case "waiting":
		switch strings.ToLower(doc.Get("waitingFor").Str) {
		case "permission prompt", "sandbox request", "worker request", "goal proposal":
			return session.Blocked, session.Permission
		case "dialog open":
			return session.Blocked, session.Dialog
		default: // "input needed", or a wait that is new to us, of which the user must still hear
			return session.Blocked, session.Question
		}
	default:
		return session.Unknown, ""
	}
}

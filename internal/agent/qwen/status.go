package qwen

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
	"whowaits/internal/sys/proc"
)

// pidFileName matches PID.json, and PID-xxxx.json for each session under ACP.
var pidFileName = lazyregexp.New(`^\d+(-\w+)?\.json$`)

// pidFile is the file in which each Qwen Code process names its session. It says
// nothing of status. It also holds a token that commands the agent, so nothing that
// is kept here may share memory with its text.
type pidFile = agent.PIDFile[struct{}]

func newPIDFolder(dir string) *agent.PIDFolder[struct{}] {
	return &agent.PIDFolder[struct{}]{Dir: dir, Match: pidFileName.MatchString, Parse: func(name, data string, _ pidFile) (pidFile, bool) {
		if !agent.ValidObject(data) {
			return pidFile{}, false
		}
		file := parsePIDFile(name, gjson.Parse(data))
		file.Says.Terminal = session.TerminalOf(proc.Getenv(file.Process.PID))
		return file, true
	}}
}

func newStatusFeed(dir string) agent.Feed {
	return &agent.FolderFeed{Label: "qwen pid files", Dir: dir, Read: newPIDFolder(dir).Read}
}

func parsePIDFile(name string, doc gjson.Result) pidFile {
	var file pidFile
	file.Process.PID = int(doc.Get("pid").Int())
	// The start is counted in ticks since one boot, and is recorded only on Linux.
	if boot, ticks, ok := strings.Cut(doc.Get("procStart").Str, ":"); ok {
		file.Process.Start = strings.Clone(ticks)
		file.Dead = proc.BootID() != "" && proc.BootID() != boot
	}
	started := session.Time(max(doc.Get("startedAt").Int(), 0))
	if started != 0 {
		file.Process.AliveAt = time.UnixMilli(int64(started))
	}
	file.Says = session.Observation{
		SessionID: session.Excerpt(doc.Get("sessionId").Str, session.TitleLength),
		Source:    session.SourceProcess,
		Holder:    name + " " + file.Process.Start,
		HeldSince: started,
		Status:    session.Unknown,
		Client:    Name,
		Directory: strings.Clone(session.Clean(doc.Get("cwd").Str)),
		PID:       file.Process.PID,
	}
	return file
}

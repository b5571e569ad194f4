package doctor

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"whowaits/internal/control/host"
)

const hostingName = "Hosting"

// addHosting gives each agent that can be hosted its check, and the user's own agents a Source.
func (d Doctor) addHosting(sources []Source) []Source {
	for _, a := range d.Hosted() {
		check := checkHosting(a)
		i := slices.IndexFunc(sources, func(s Source) bool { return s.Name == a.Name })
		if i < 0 {
			i, sources = len(sources), append(sources, Source{Name: a.Name, Label: a.Label, Found: true, Program: a.Program, Skipped: []Skip{}})
		}
		s := &sources[i]
		s.Found = s.Found || check.State != Absent
		if !s.Found {
			check.Fix = "" // an agent that the user does not have is no fault
		}
		s.Checks = append(s.Checks, check)
	}
	return sources
}

// checkHosting tells what the files and the latest use show. It starts nothing.
func checkHosting(a host.Agent) Check {
	reinstall := "correct its command in the settings"
	if a.Install != "" {
		reinstall = "install it again: " + a.Install
	}
	check := func(state State, detail, fix string) Check {
		return Check{Name: hostingName, State: state, Detail: detail, Fix: fix}
	}
	when := time.UnixMilli(int64(a.Trial.At)).Format("2006-01-02 15:04:05 MST")
	switch {
	case !a.Installed && a.Unusable != "":
		return check(Broken, a.Unusable+" cannot be run: it is a broken link, or not executable", reinstall)
	case !a.Installed && a.Install == "":
		return check(Broken, a.Program+" was not found", reinstall)
	case !a.Installed:
		return check(Absent, a.Program+" is not on the PATH of whowaits, so no session can be hosted or continued", "to host sessions, install it: "+a.Install)
	}
	if needed := interpreter(a.Program); needed != "" && a.LookPath(needed) == "" {
		return check(Broken, a.Program+" needs "+needed+", which was not found", "install "+filepath.Base(needed)+", or put it on the PATH of whowaits")
	}
	switch a.Trial.Verdict {
	case host.Broken:
		return check(Broken, "its last start failed, at "+when+": "+a.Trial.Reason, "this goes once it starts; if the reason does not help, "+reinstall)
	case host.SignInToOpen, host.SignInToReply:
		return check(Broken, "it was signed out at "+when+": "+a.Trial.Reason, a.SignIn+"; this goes once a hosted session works")
	case host.Answered:
		return check(OK, a.Program+" completed a turn at "+when, "")
	case host.Opened:
		return check(OK, a.Program+" opened a session at "+when+"; its first turn will show whether it is signed in", "")
	default:
		return check(Unchecked, a.Program+" is installed; its first session will show whether it works and is signed in", "")
	}
}

// interpreter returns the program that a script's first line names, or "".
func interpreter(script string) string {
	const longest = 256
	file, err := os.Open(script)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, longest)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	switch {
	case !isScript || len(words) == 0 || runtime.GOOS == "windows":
		return ""
	case filepath.Base(words[0]) == "env" && len(words) == 2:
		return words[1]
	default:
		return words[0]
	}
}

package service

import (
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

const label = "whowaits"

// AbandonProcessGroup has launchd end the daemon alone, as KillMode has systemd. With any
// other ProcessType or none, it throttles the daemon and the agents that it hosts.
const plistFormat = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by "whowaits service install", which replaces it. -->
<plist version="1.0">
<dict>
	<key>Label</key><string>` + label + `</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>AbandonProcessGroup</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	<key>StandardOutPath</key><string>%s</string>
	<key>StandardErrorPath</key><string>%[3]s</string>
</dict>
</plist>
`

// launchd runs the daemon as a launch agent.
type launchd struct {
	launchctl    tool
	home, domain string
}

func (l launchd) target() string { return l.domain + "/" + label }
func (l launchd) log() string    { return filepath.Join(l.home, "Library", "Logs", "whowaits.log") }

func (l launchd) about() About {
	return About{
		Manager: "launchd", File: filepath.Join(l.home, "Library", "LaunchAgents", label+".plist"),
		Logs: shellquote.Join("tail", l.log()), Restart: "launchctl kickstart -k " + l.target(),
		Lifetime: "It runs while you are logged in at this Mac's screen.",
	}
}

func (l launchd) files(job Job) map[string]string {
	var words, variables strings.Builder
	for _, word := range job.Command {
		fmt.Fprintf(&words, "\t\t<string>%s</string>\n", html.EscapeString(word))
	}
	for _, name := range slices.Sorted(maps.Keys(job.Env)) {
		fmt.Fprintf(&variables, "\t\t<key>%s</key><string>%s</string>\n", name, html.EscapeString(job.Env[name]))
	}
	return map[string]string{l.about().File: fmt.Sprintf(plistFormat, &words, &variables, html.EscapeString(l.log()))}
}

// describe returns what launchd prints of the service, if it has loaded it.
func (l launchd) describe(ctx context.Context) (text string, loaded bool) {
	text, err := l.launchctl.run(ctx, "print", l.target())
	return text, err == nil
}

func (l launchd) look(ctx context.Context) (pid int, failed bool, err error) {
	text, loaded := l.describe(ctx)
	if !loaded {
		if _, err := l.launchctl.run(ctx, "print", l.domain); err != nil {
			return 0, false, fmt.Errorf("launchd has no session for this user (%w); log in at the Mac's screen first, or else %s", err, otherwise)
		}
	}
	pid, _ = strconv.Atoi(field(text, "pid"))
	number, _, _ := strings.Cut(field(text, "last exit code"), ":") // or "(never exited)"
	code, _ := strconv.Atoi(number)
	return pid, pid == 0 && code != 0, nil
}

func (l launchd) start(ctx context.Context) error {
	// launchd would make the log for all to read.
	if _, missing := os.Stat(l.log()); missing != nil {
		if err := writePrivate(l.log(), ""); err != nil {
			return fmt.Errorf("make the log: %w", err)
		}
	}
	if err := l.unload(ctx); err != nil {
		return err
	}
	return l.launchctl.runAll(ctx, []string{"enable", l.target()}, []string{"bootstrap", l.domain, l.about().File}, []string{"kickstart", l.target()})
}

func (l launchd) stop(ctx context.Context, deleteFiles func() error) error {
	if err := l.unload(ctx); err != nil {
		return err
	}
	return deleteFiles()
}

// unload waits until the service is gone, which may be after bootout has returned, even with an error.
func (l launchd) unload(ctx context.Context) error {
	if _, loaded := l.describe(ctx); !loaded {
		return ctx.Err()
	}
	_, err := l.launchctl.run(ctx, "bootout", l.target())
	const killedAfter = 20 * time.Second // by launchd
	for deadline := time.Now().Add(killedAfter + 5*time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if _, loaded := l.describe(ctx); !loaded {
			return ctx.Err()
		}
	}
	return errors.Join(errors.New("launchd has not stopped the service"), err)
}

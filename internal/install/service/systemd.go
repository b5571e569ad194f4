package service

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const unitName = "whowaits.service"

const unitFormat = `# Written by "whowaits service install", which replaces it.
# To add to it, use "systemctl --user edit whowaits".
[Unit]
Description=whowaits: which coding agents are waiting on you

[Service]
Type=exec
ExecStart=:%s
EnvironmentFile=%s
SyslogIdentifier=whowaits
Restart=on-failure
RestartSec=10
# The daemon ends the agents that it hosts. What they left running for other sessions
# to share, such as a tmux server or Codex's daemon, stays.
KillMode=process
# Nor does the daemon stop because a command of theirs ran out of memory.
OOMPolicy=continue

[Install]
WantedBy=default.target
`

// systemd is a user's own instance.
type systemd struct {
	systemctl tool
	units     string // a folder
}

func (s systemd) about() About {
	return About{
		Manager: "systemd", File: filepath.Join(s.units, unitName),
		Logs: "journalctl --user --unit whowaits", Restart: "systemctl --user restart whowaits",
		Lifetime: `It runs while you are logged in. To have it start at boot and outlast a logout, run "loginctl enable-linger".`,
	}
}

// Each place in a unit has its own special characters. The colon in ExecStart takes $ from among them.
var (
	escapeWord  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `%`, `%%`).Replace
	escapeGlob  = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`, `%`, `%%`).Replace
	escapeValue = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`").Replace
)

// files keeps the variables out of the unit, which people paste and commit.
func (s systemd) files(job Job) map[string]string {
	words := slices.Clone(job.Command)
	if len(words) > 0 && strings.ContainsAny(words[0], `"'\`) { // systemd refuses such a program, however it is quoted
		words = slices.Insert(words, 0, "/bin/sh", "-c", `exec "$0" "$@"`)
	}
	for i, word := range words {
		words[i] = `"` + escapeWord(word) + `"`
	}
	var variables strings.Builder
	for _, name := range slices.Sorted(maps.Keys(job.Env)) {
		fmt.Fprintf(&variables, "%s=\"%s\"\n", name, escapeValue(job.Env[name]))
	}
	environment := filepath.Join(s.units, "whowaits.env")
	return map[string]string{
		s.about().File: fmt.Sprintf(unitFormat, strings.Join(words, " "), escapeGlob(environment)),
		environment:    variables.String(),
	}
}

func (s systemd) look(ctx context.Context) (pid int, failed bool, err error) {
	out, err := s.systemctl.run(ctx, "--user", "show", unitName, "--property=MainPID,Result")
	if err != nil {
		return 0, false, fmt.Errorf("no systemd answers for this user (%w); log in directly, not through su or sudo, or else %s", err, otherwise)
	}
	pid, _ = strconv.Atoi(field(out, "MainPID"))
	result := field(out, "Result")
	return pid, pid == 0 && result != "" && result != "success", nil
}

// start enables the unit by its path, since systemd may not share our XDG_CONFIG_HOME.
func (s systemd) start(ctx context.Context) error {
	return s.systemctl.runAll(ctx, []string{"--user", "daemon-reload"}, []string{"--user", "enable", s.about().File}, []string{"--user", "restart", unitName})
}

func (s systemd) stop(ctx context.Context, deleteFiles func() error) error {
	// A unit that systemd never loaded can be neither stopped nor disabled.
	if _, err := s.systemctl.run(ctx, "--user", "disable", "--now", unitName); err != nil {
		if out, _ := s.systemctl.run(ctx, "--user", "show", unitName, "--property=LoadState"); field(out, "LoadState") != "not-found" {
			return err
		}
	}
	if err := deleteFiles(); err != nil {
		return err
	}
	return s.systemctl.runAll(ctx, []string{"--user", "daemon-reload"})
}

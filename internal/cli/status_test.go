package cli

import (
	"net"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func TestStatusFormats(t *testing.T) {
	view := wire.LiveView{Now: 4000, Sessions: []wire.Live{
		{Status: "blocked", Since: 10, SnoozedUntil: 5000}, {Status: "blocked", Since: 860}, {Status: "blocked", Since: 3990},
		{Status: "done"}, {Status: "working"},
	}}
	for format, want := range map[string]string{
		"{blocked}/{working}":                       "2/1",
		"{done} {idle} {unknown} {snoozed} {total}": "1 0 0 1 5",
		"#[fg=red]{longest}":                        "#[fg=red]52m",
		"%F{{red}}{{{blocked}}}":                    "%F{red}{2}",
	} {
		got, err := fillFormat(format, view)
		agenttest.Must(t, err)
		agenttest.Equal(t, format, got, want)
	}
}

func TestStatusWithNoDaemon(t *testing.T) {
	u := newUser(t)
	agenttest.Equal(t, "what is printed", u.run(nil, "status --timeout 1m", 0), "")
	u.run(nil, "status --format {bloked}", 2, `unknown placeholder "{bloked}"`, "{blocked}, {done}")
	u.run(nil, "status --format {blocked", 2, `unknown placeholder "{blocked"`)
}

func TestStatusGivesUpOnADaemonThatHangs(t *testing.T) {
	u := newUser(t)
	d := u.startDaemon()
	agenttest.Equal(t, "what is printed", u.run(nil, "status --timeout 1m", 0), "0 blocked, 0 finished, 0 working\n")

	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	agenttest.Must(t, err)
	defer func() { _ = silent.Close() }()
	u.write("data/daemon.json", strings.ReplaceAll(u.read("data/daemon.json"), d.URL, "http://"+silent.Addr().String()))
	agenttest.Equal(t, "what is printed", u.run(nil, "status --timeout 50ms", 1), "")
}

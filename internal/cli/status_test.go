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

func TestStatusClaimsNoCountOfWhatIsOutOfSight(t *testing.T) {
	for name, c := range map[string]struct {
		fleet wire.Fleet
		want  string
	}{
		"all in reach":    {wire.Fleet{Machines: []wire.Machine{{Reachable: true}}}, "0 blocked, 0 finished, 1 working"},
		"a machine lost":  {wire.Fleet{Machines: []wire.Machine{{Reachable: true}, {}}}, "? blocked, ? finished, 1+ working"},
		"a database lost": {wire.Fleet{Outage: "refused"}, "? blocked, ? finished, 1+ working"},
	} {
		got, err := fillFormat(statusFormat, wire.LiveView{Fleet: &c.fleet, Sessions: []wire.Live{{Status: "working"}}})
		agenttest.Must(t, err)
		agenttest.Equal(t, name, got, c.want)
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

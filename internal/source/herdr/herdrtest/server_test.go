package herdrtest

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// peer is a bare connection to the double.
type peer struct {
	*testing.T
	conn  *net.UnixConn
	lines *bufio.Reader
}

func start(t *testing.T, options Options) *Server {
	t.Helper()
	options.Tick = time.Millisecond
	s := Start(t, Home(t), "default", options)
	s.Open("w1:t1", "w1:p1")
	s.Launch("w1:p1", "claude", "idle")
	return s
}

func dial(t *testing.T, s *Server, line string) peer {
	t.Helper()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: s.Socket})
	s.must(err)
	t.Cleanup(func() { _ = conn.Close() })
	s.must(conn.SetDeadline(time.Now().Add(time.Minute)))
	_, _ = conn.Write([]byte(line + "\n")) // the double may hang up first
	return peer{t, conn, bufio.NewReader(conn)}
}

func call(t *testing.T, s *Server, method, params string) peer {
	t.Helper()
	return dial(t, s, fmt.Sprintf(`{"id":"s","method":%q,"params":%s}`, method, params))
}

func subscribe(t *testing.T, s *Server, entries string) peer {
	t.Helper()
	p := call(t, s, "events.subscribe", `{"subscriptions":[`+entries+`]}`)
	p.expect("result.type", "subscription_started")
	return p
}

// expect compares what lies at a path in each of the next frames.
func (p peer) expect(path string, want ...string) {
	p.Helper()
	for _, one := range want {
		if line, err := p.lines.ReadString('\n'); err != nil || gjson.Get(line, path).String() != one {
			p.Fatalf("got %q, %v; want %s at %s", line, err, one, path)
		}
	}
}

func (p peer) expectEnd() {
	p.Helper()
	if line, err := p.lines.ReadString('\n'); line != "" || strings.Contains(err.Error(), "timeout") {
		p.Fatalf("got %q, %v; want the end", line, err)
	}
}

const statusOfP1 = `{"type":"pane.agent_status_changed","pane_id":"w1:p1"}`

func TestFraming(t *testing.T) {
	s := start(t, Options{})
	p := call(t, s, "ping", "{}")
	p.expect("[id,result.protocol]", `["s",20]`)
	p.expectEnd()
	for _, line := range []string{
		`{`, `{"id":"1","method":"ping"}`, `{"id":1,"method":"ping","params":{}}`, `{"id":"1","method":"agent.send","params":{}}`,
		`{"id":"1","method":"agent.get","params":{}}`, `{"id":"1","method":"pane.read","params":{"pane_id":"w1:p1","source":"all"}}`,
		`{"id":"1","method":"events.subscribe","params":{"subscriptions":[{"type":"pane_closed"}]}}`,
	} {
		dial(t, s, line).expect("[id,error.code]", `["","invalid_request"]`)
	}
	for _, line := range []string{"", "\xff", strings.Repeat(" ", maxLine+1)} {
		dial(t, s, line).expectEnd()
	}
}

func TestAStreamEndsOnAByteAHalfCloseOrAnUnknownPane(t *testing.T) {
	s := start(t, Options{})
	p := subscribe(t, s, statusOfP1)
	_, err := p.conn.Write([]byte(" "))
	s.must(err)
	p.expectEnd()
	p = subscribe(t, s, statusOfP1)
	s.must(p.conn.CloseWrite())
	p.expectEnd()
	p = call(t, s, "events.subscribe", `{"subscriptions":[`+statusOfP1+`,{"type":"pane.agent_status_changed","pane_id":"w9:p9"}]}`)
	p.expect("[id,error.code]", `["s:sub:1:probe","pane_not_found"]`)
	p.expectEnd()
}

func TestReplay(t *testing.T) {
	s := start(t, Options{})
	s.Open("w1:t1", "w1:p2")
	s.ClosePane("w1:p2")
	subscribe(t, s, `{"type":"pane.closed"},{"type":"pane.created"},{"type":"pane.agent_detected"}`).
		expect("event", "pane_closed", "pane_created", "pane_agent_detected", "pane_created")
	for range ringSize {
		s.Focus("w1:p1")
	}
	s.Open("w1:t1", "w1:p3")
	subscribe(t, s, `{"type":"pane.created"}`).expect("data.pane.pane_id", "w1:p3")

	s = start(t, Options{NoReplay: true})
	p := subscribe(t, s, `{"type":"pane.closed"},{"type":"pane.created"},{"type":"tab.closed"}`)
	s.CloseTab("w1:t1")
	p.expect("[event,data.type]", `["tab_closed","tab_closed"]`)
}

func TestDoneAndTheCounter(t *testing.T) {
	s := start(t, Options{})
	const stamps = "result.agents.#.state_change_seq"
	p := subscribe(t, s, statusOfP1)
	s.Set("w1:p1", "working")
	s.Open("w2:t1", "w2:p1")
	s.Launch("w2:p1", "pi", "idle")
	s.Set("w1:p1", "idle")
	s.Focus("w1:p1")
	p.expect("data.agent_status", "working", "done", "idle")
	call(t, s, "agent.list", "{}").expect(stamps, "[4,3]")
	subscribe(t, s, `{"type":"pane.agent_status_changed","pane_id":"w1:p1","agent_status":"idle"}`).expect("event", statusKind)

	s.Restart()
	call(t, s, "agent.list", "{}").expect("["+stamps+",result.agents.0.terminal_id]", `[[0,0],"term_0000003"]`)
}

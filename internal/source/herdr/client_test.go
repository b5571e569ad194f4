package herdr

import (
	"bufio"
	"context"
	"errors"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/source/herdr/herdrtest"
)

func TestInputAndScreen(t *testing.T) {
	h := newRig(t).herdr("default", "blocked")
	client := Client{h.Socket, never}
	prompt := map[string]string{"target": "w1:p1", "text": "go on\nplease"}
	if err := client.Call(t.Context(), "agent.prompt", prompt, nil); !refused(err, "agent_blocked") {
		t.Errorf("a prompt to a blocked agent gave %v", err)
	}
	h.Set("w1:p1", "idle")
	must(t, client.Call(t.Context(), "agent.prompt", prompt, nil))
	prompt["text"] = strings.Repeat("x", maxRequest)
	equal(t, "a huge prompt", client.Call(t.Context(), "agent.prompt", prompt, nil).Error(), "agent.prompt: the request is over Herdr's limit of 1 MiB")
	equal(t, "input", h.Inputs(), []herdrtest.Input{{Method: "agent.prompt", Pane: "w1:p1", Text: "go on\nplease"}})

	screen := strings.Repeat("wide ", 100_000)
	h.Show("w1:p1", screen)
	var result struct{ Read struct{ Text string } }
	must(t, client.Call(t.Context(), "agent.read", map[string]string{"target": "w1:p1", "source": "visible"}, &result))
	equal(t, "a long reply is whole", result.Read.Text == screen, true)
}

func TestAnUnansweredCallEndsAndIsNotRepeated(t *testing.T) {
	h := newRig(t).herdr("default", "blocked")
	h.Hang()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() {
		result <- Client{h.Socket, never}.Call(ctx, "agent.send_keys", map[string]any{"target": "w1:p1", "keys": []string{"enter"}}, nil)
	}()
	awaitCalls(t, h, "agent.send_keys", 1)
	cancel()
	equal(t, "cancelled, and inputs", []any{errors.Is(<-result, context.Canceled), len(h.Inputs())}, []any{true, 1})
}

func TestABadReplyIsNeverAnEmptyList(t *testing.T) {
	socket := filepath.Join(herdrtest.Home(t), "socket")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	must(t, err)
	defer listener.Close()
	for _, reply := range []string{
		"", "\n", "null\n", "{}\n", `{"result":null}`, `{"result":{"type":"ok"}}`, `{"result":{"snapshot":{"agents":null}}}`,
		`{"result":{"snapshot":{"agents":[]`, `{"result":{"snapshot":{"agents":[{"agent":"pi"}]}}}`, `{"id":"","error":{}}`,
	} {
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_, _ = bufio.NewReader(conn).ReadString('\n')
				_, _ = conn.Write([]byte(reply))
				_ = conn.Close()
			}
		}()
		if agents, err := (Client{socket, never}).Agents(t.Context()); err == nil {
			t.Errorf("%q gave %v and no error", reply, agents)
		}
	}
}

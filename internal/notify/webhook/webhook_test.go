package webhook

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"whowaits/internal/notify/channel"
)

type posted struct {
	Text     string
	Mrkdwn   *bool
	Whowaits struct{ ID string }
	key      string
	Blocks   []struct{ Text struct{ Type, Text string } }
}

func send(t *testing.T, m channel.Message) posted {
	t.Helper()
	got := make(chan posted, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		p := posted{key: r.Header.Get("Idempotency-Key")}
		if err := json.NewDecoder(r.Body).Decode(&p); err != nil {
			t.Error(err)
		}
		got <- p
	}))
	defer server.Close()
	hook, err := New(server.URL)
	if err == nil {
		err = hook.Send(t.Context(), m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return <-got
}

func TestAnAgentsTextStaysText(t *testing.T) {
	got := send(t, channel.Message{Title: "<!channel> & @here", Body: "*see* <https://a.example|this>", URL: "https://box.example/sessions/s"})
	const want = "&lt;!channel&gt; &amp; @\u200bhere\n*see* &lt;https://a.example|this&gt;\nhttps://box.example/sessions/s"
	if got.Text != want || got.Mrkdwn == nil || *got.Mrkdwn {
		t.Errorf("got %+v", got)
	}
	if b := got.Blocks; len(b) != 3 || b[0].Text.Type != "plain_text" || b[1].Text.Type != "plain_text" ||
		b[2].Text.Text != "<https://box.example/sessions/s|Open in whowaits>" {
		t.Errorf("got the blocks %+v", b)
	}
}

func TestEscapedTextFitsASection(t *testing.T) {
	blocks := send(t, channel.Message{Title: "t", Body: strings.Repeat("&", channel.MaxBody)}).Blocks
	if n := utf8.RuneCountInString(blocks[1].Text.Text); len(blocks) != 2 || n > 3000 {
		t.Errorf("got %d blocks, and a body of %d characters", len(blocks), n)
	}
}

func TestTheIDIsInTheBodyAndAHeader(t *testing.T) {
	if got := send(t, channel.Message{ID: "m1"}); got.Whowaits.ID != "m1" || got.key != "m1" {
		t.Errorf("got %+v", got)
	}
}

// Package webhook posts to a URL in the format of Slack's incoming webhooks.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"whowaits/internal/notify/channel"
	"whowaits/internal/session/lazyregexp"
)

// Name is this channel's name.
const Name = "webhook"

var errBadURL = errors.New("webhook_url is not a URL")

// Hook is a channel.Sender.
type Hook struct{ url *url.URL }

// New returns the webhook at a URL.
func New(hookURL string) (*Hook, error) {
	u, err := url.Parse(hookURL)
	if err != nil {
		return nil, errBadURL
	}
	return &Hook{u}, nil
}

// Traits gives Slack's limit of one message a second.
func (h *Hook) Traits() channel.Traits {
	return channel.Traits{Channel: Name, Target: h.url.Host, Burst: 1, Interval: time.Second}
}

// Send posts m.
func (h *Hook) Send(ctx context.Context, m channel.Message) error {
	body, err := json.Marshal(payload(&m))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url.String(), bytes.NewReader(body))
	if err != nil {
		return errBadURL
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", m.ID)
	return channel.Do(request)
}

type object = map[string]any

// payload has blocks for Slack, and text for its previews and for receivers that know no blocks.
func payload(m *channel.Message) object {
	title, body := escape(m.Title), escape(m.Body)
	text, blocks := title+"\n"+body, []object{plain(title), plain(body)}
	if link := markup.Replace(m.URL); link != "" {
		text += "\n" + link
		blocks = append(blocks, object{"type": "section", "text": object{"type": "mrkdwn", "text": "<" + link + "|Open in whowaits>"}})
	}
	return object{
		"text": text, "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
		"whowaits": object{"id": m.ID, "kind": m.Kind, "url": m.URL, "sessions": append([]string{}, m.Sessions...)},
	}
}

func plain(text string) object {
	return object{"type": "section", "text": object{"type": "plain_text", "text": text, "emoji": false}}
}

var (
	markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Other receivers of this format ring everybody for these words alone.
	mention = lazyregexp.New(`(?i)@(all|channel|everyone|here)\b`)
)

// escape keeps an agent's text from making a link or a mention.
func escape(text string) string {
	return mention.ReplaceAllString(markup.Replace(text), "@\u200b$1")
}

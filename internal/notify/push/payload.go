package push

import (
	"cmp"
	"encoding/json"
	"unicode/utf8"

	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

const (
	// recordSize is that of every request's body: the library pads each message to it, which
	// hides its length. The standard allows 4096 bytes, but Mozilla passes a message on to
	// Android in base64, which has to fit in as many, beside fields of its own.
	recordSize = 2560
	// maxPayload is what encryption's header, delimiter and tag leave of that.
	maxPayload = recordSize - 86 - 1 - 16
)

// payload is what the API's document calls PushPayload.
type payload struct {
	Kind     channel.Kind `json:"kind"`
	Title    string       `json:"title"`
	Body     string       `json:"body"`
	Tag      string       `json:"tag"`
	Path     string       `json:"path"`
	URL      string       `json:"url"`
	Sessions []string     `json:"sessions"`
}

// encode returns a new slice, which the library appends to. To fit, it gives up
// sessions, then the end of the body, then the link.
func encode(m *channel.Message) []byte {
	p := payload{m.Kind, m.Title, m.Body, m.Tag, m.Path, cmp.Or(m.URL, m.Path), append([]string{}, m.Sessions...)}
	for {
		data, _ := json.Marshal(p) // it holds only strings
		switch length := utf8.RuneCountInString(p.Body); {
		case len(data) <= maxPayload:
			return data
		case len(p.Sessions) > 1:
			p.Sessions = p.Sessions[:len(p.Sessions)/2]
		case length > 100:
			p.Body = session.Cut(p.Body, length/2)
		case p.URL != "/":
			p.Path, p.URL, p.Sessions = "/", "/", []string{}
		default:
			return data
		}
	}
}

package workspaces

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/control/host"
	"whowaits/internal/server/stream"
	"whowaits/internal/session"
)

const (
	// writeTime is how long a client may take over one write.
	writeTime              = time.Minute
	minBacklog, maxBacklog = 16, 2048
)

// envelope is an event on the wire.
type envelope struct {
	ID         int64           `json:"id,omitempty"`
	V          int             `json:"v"`
	Type       string          `json:"type"`
	PromptID   string          `json:"promptId,omitempty"`
	Data       json.RawMessage `json:"data"`
	Originator string          `json:"originatorClientId,omitempty"`
	Meta       envelopeMeta    `json:"_meta"`
}

type envelopeMeta struct {
	ServerTimestamp session.Time `json:"serverTimestamp"`
}

func envelopeOf(e *host.Event) envelope {
	return envelope{e.ID, 1, e.Type, e.PromptID, e.Data, e.Originator, envelopeMeta{e.At}}
}

func watchOf(c call) (host.Watch, error) {
	query := c.URL.Query()
	watch := host.Watch{Epoch: c.Header.Get(epochHeader), Snapshot: query.Get("snapshot") == "1"}
	if last := c.Header.Get("Last-Event-ID"); last != "" && strings.Trim(last, "0123456789") == "" {
		// A number that is too large comes back as the largest, which is past any id.
		watch.After, _ = strconv.ParseInt(last, 10, 64)
		watch.Resume = true
	}
	if query.Has("maxQueued") {
		watch.Backlog, _ = strconv.Atoi(query.Get("maxQueued"))
		if watch.Backlog < minBacklog || watch.Backlog > maxBacklog {
			return watch, session.Refuse(session.Invalid, "invalid_max_queued", "maxQueued must be from %d to %d", minBacklog, maxBacklog)
		}
	}
	return watch, nil
}

func (a *API) sessionEvents(c call) (any, error) {
	watch, err := watchOf(c)
	if err != nil {
		return nil, err
	}
	sub, err := a.Host.Subscribe(c.id, watch)
	if err != nil {
		return nil, err
	}
	defer sub.Close()
	c.w.Header().Set("Cache-Control", "no-cache, no-transform")
	c.w.Header().Set(epochHeader, sub.Epoch)
	c.w.Header().Set(streamHeader, uuid.NewString())
	out := stream.NewEvents(c.w, writeTime)
	out.Retry(3 * time.Second)
	for out.Flush() == nil && c.Method != http.MethodHead && c.Context().Err() == nil {
		events, err := sub.Next(c.Context(), stream.HeartbeatEvery)
		if err != nil {
			break
		}
		if len(events) == 0 {
			out.Heartbeat()
		}
		for _, e := range events {
			_ = out.Add(e.ID, e.Type, envelopeOf(e)) // if it is nested too deeply, no client could read it either
		}
	}
	return nil, nil
}

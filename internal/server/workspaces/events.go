package workspaces

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"whowaits/internal/control/host"
	"whowaits/internal/session"
)

const (
	heartbeatEvery = 15 * time.Second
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

func envelopes(events []*host.Event) []envelope {
	all := make([]envelope, len(events))
	for i, e := range events {
		all[i] = envelopeOf(e)
	}
	return all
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

func (a *API) sessionEvents(w http.ResponseWriter, c call) error {
	watch, err := watchOf(c)
	if err != nil {
		return err
	}
	sub, err := a.Host.Subscribe(c.id, watch)
	if err != nil {
		return err
	}
	defer sub.Close()
	for name, value := range map[string]string{
		"Content-Type": "text/event-stream", "Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no",
		epochHeader: sub.Epoch, streamHeader: uuid.NewString(),
	} {
		w.Header().Set(name, value)
	}
	// out keeps its first error, and Flush returns it. Either way the stream is over.
	control, out := http.NewResponseController(w), bufio.NewWriterSize(w, 32<<10)
	_, _ = out.WriteString("retry: 3000\n\n")
	for out.Flush() == nil && control.Flush() == nil && c.Method != http.MethodHead && c.Context().Err() == nil {
		events, err := sub.Next(c.Context(), heartbeatEvery)
		if err != nil {
			break
		}
		_ = control.SetWriteDeadline(time.Now().Add(writeTime))
		if len(events) == 0 {
			_, _ = out.WriteString(": heartbeat\n\n")
		}
		for _, e := range events {
			writeFrame(out, e)
		}
	}
	return nil
}

func writeFrame(out *bufio.Writer, e *host.Event) {
	// Encoding takes out any line break that the agent put between its tokens.
	data, err := json.Marshal(envelopeOf(e))
	if err != nil {
		return // it is nested too deeply, and no client could read it either
	}
	if e.ID != 0 {
		_, _ = fmt.Fprintf(out, "id: %d\n", e.ID)
	}
	_, _ = fmt.Fprintf(out, "event: %s\ndata: %s\n\n", e.Type, data)
}

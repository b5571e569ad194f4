package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"whowaits/internal/control/host"
	"whowaits/internal/server/stream"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// turnPause follows each event, so that a burst of chunks becomes one.
const turnPause = 25 * time.Millisecond

type turnsInput struct {
	IDPath
	Since string `query:"since" doc:"Leave out the turns that had ended by this time"`
}

func describeTurns(document *huma.OpenAPI) {
	document.Paths["/api/agents/{id}/turns"].Get.Responses["200"] = &huma.Response{
		Description: "Server-sent change events, of which the first has the latest turns whole, and a comment every 15 s.",
		Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: document.Components.Schemas.Schema(reflect.TypeFor[wire.TurnChange](), true, "")}},
	}
}

func (a *API) streamTurns(ctx context.Context, in *turnsInput) (*huma.StreamResponse, error) {
	since, ok := parseSeconds(in.Since)
	if !ok && in.Since != "" {
		return nil, errBadSince
	}
	follower, err := a.Host.Follow(in.ID, since)
	if err != nil {
		return nil, a.whyNotHosted(in.ID, err)
	}
	return &huma.StreamResponse{Body: func(c huma.Context) {
		defer follower.Close()
		r, w := humago.Unwrap(c)
		out := stream.NewEvents(w, stallLimit)
		var sent sentTurns
		for err := out.Add(0, "change", sent.change(follower.Read())); err == nil && out.Flush() == nil && r.Method != http.MethodHead; {
			time.Sleep(turnPause)
			var events []*host.Event
			events, err = follower.Next(ctx, stream.HeartbeatEvery)
			if len(events) > 0 {
				err = out.Add(0, "change", sent.change(follower.Read()))
			} else {
				out.Heartbeat()
			}
		}
	}}, nil
}

// sentTurns is what a reader holds already, and need not be sent again.
type sentTurns struct {
	queue []wire.QueuedPrompt
	turn  string
	last  session.Numbered // the last message of that turn
}

func (s *sentTurns) change(p host.Progress) wire.TurnChange {
	out := wire.TurnChange{Turns: []wire.Turn{}, Running: p.Running, Ending: (*wire.SessionEnding)(p.Ending)}
	for _, t := range p.Turns {
		turn := wire.Turn{ID: t.ID, Start: t.Start.Seconds(), End: t.End.Seconds(), Messages: []wire.Message{}}
		for i, m := range t.Messages {
			more, grew := strings.CutPrefix(m.Text, s.last.Text)
			if grew && i == len(t.Messages)-1 && t.ID == s.turn && m.ID == s.last.ID && m.Kind == s.last.Kind && m.Kind != session.Call {
				turn.Appended = more
			} else {
				turn.Messages = append(turn.Messages, messageOf(&m, -1))
			}
			if t.ID != s.turn || m.ID >= s.last.ID {
				s.turn, s.last = t.ID, m
			}
		}
		out.Turns = append(out.Turns, turn)
	}
	queue := wire.List(p.Queue, func(q host.Pending) wire.QueuedPrompt { return wire.QueuedPrompt{ID: q.ID, Text: q.Text} })
	if s.queue == nil || !slices.Equal(queue, s.queue) {
		out.Queue, s.queue = queue, queue
	}
	return out
}

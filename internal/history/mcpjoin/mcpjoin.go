// Package mcpjoin finds the session of an MCP process that could not learn it from its client.
//
// The two are joined only if that agent's transcript, and no other, has a call to the same
// tool that ended at the same moment. So a client that writes no transcript keeps its own row.
package mcpjoin

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"
	"unicode"

	"whowaits/internal/agent"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/source/mcpproxy"
	"whowaits/internal/sys"
)

const (
	// An agent may date a result this long before its server did, or after.
	early, late = time.Second, 5 * time.Second
	compared    = 20 // of a process's latest calls
	pageLength  = 200
	rest        = 500 * time.Millisecond // between passes
)

// Joiner joins the processes whose logs are read while it runs.
type Joiner struct {
	store  *store.Store
	agents agent.Set
	data   string
	wake   sys.Signal

	mu       sync.Mutex
	unjoined map[string]*process // by id
}

type process struct {
	id, agent string
	from, to  session.Time
	due       bool // it, or a session of its time, has grown since we looked
}

// New returns a Joiner for the wrappers of a data folder. It must Hear every commit.
func New(history *store.Store, agents agent.Set, data string) *Joiner {
	return &Joiner{store: history, agents: agents, data: data, wake: sys.NewSignal(), unjoined: map[string]*process{}}
}

// Hear takes a commit. It does not block.
func (j *Joiner) Hear(commit store.Commit) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := range commit.Changes {
		switch c := &commit.Changes[i]; {
		case c.Calls == 0 || c.JoinedTo != "":
			delete(j.unjoined, c.ID)
		case mcpproxy.IsProcess(&c.Session):
			if name := j.agents.OfMCPClient(c.Client).Name; name != "" {
				j.unjoined[c.ID] = &process{id: c.ID, agent: name, from: c.StartedAt, to: c.LastSeen, due: true}
				j.wake.Raise()
			}
		case c.Messages != c.Was.Messages:
			for _, p := range j.unjoined {
				if p.agent == c.Client && c.LastSeen >= p.from.Add(-early) && max(c.StartedAt, c.Was.LastSeen) <= p.to.Add(time.Minute) {
					p.due = true
					j.wake.Raise()
				}
			}
		}
	}
}

// Run works until ctx ends.
func (j *Joiner) Run(ctx context.Context) {
	for j.wake.Await(ctx, nil) {
		for _, p := range j.takeDue() {
			err := j.join(ctx, p)
			if err != nil && ctx.Err() == nil && !errors.Is(err, session.ErrNotFound) && !errors.Is(err, session.ErrNoDatabase) {
				slog.Warn("cannot join an MCP process to its agent's session", "session", p.id, "error", err)
			}
		}
		sys.Sleep(ctx, rest)
	}
}

func (j *Joiner) takeDue() (due []process) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, p := range j.unjoined {
		if p.due {
			due, p.due = append(due, *p), false
		}
	}
	return due
}

// ending is the end of a call. tool has only the letters and digits of its name, since agents replace the rest.
type ending struct {
	tool string
	at   session.Time
}

func endingOf(call, result *session.Numbered) ending {
	return ending{strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, call.Tool), result.At}
}

// is reports whether an agent's record is of a call that a server saw. An agent puts the server's name first.
func (e ending) is(served ending) bool {
	return served.tool != "" && strings.HasSuffix(e.tool, served.tool) && e.at >= served.at.Add(-early) && e.at <= served.at.Add(late)
}

func (j *Joiner) join(ctx context.Context, p process) error {
	var served []ending // latest first
	since := p.to
	_, _, err := j.store.Calls(ctx, store.CallFilter{SessionID: p.id, Limit: compared}, func(call, result *session.Numbered) {
		if result != nil {
			served, since = append(served, endingOf(call, result)), min(since, result.At)
		}
	})
	if err != nil || len(served) == 0 {
		return err
	}
	since = since.Add(-early)
	candidates, err := j.store.Spanning(ctx, p.agent, since, p.to.Add(late))
	if err != nil {
		return err
	}
	callers := make([]map[string]bool, len(served)) // the sessions that have each
	for i := range callers {
		callers[i] = map[string]bool{}
	}
	for i := range candidates {
		c := &candidates[i].Session
		if mcpproxy.IsProcess(c) {
			continue
		}
		err := j.eachEnding(ctx, c.ID, since, func(e ending) {
			for n := range served {
				if e.is(served[n]) {
					callers[n][c.ID] = true
				}
			}
		})
		if err != nil {
			return err
		}
	}
	for _, ids := range callers {
		for id := range ids {
			if len(ids) == 1 {
				return mcpproxy.Join(j.data, p.id, id)
			}
		}
	}
	return nil
}

// eachEnding visits a session's finished calls, back to since at least.
func (j *Joiner) eachEnding(ctx context.Context, id string, since session.Time, visit func(ending)) error {
	for f, reached := (store.CallFilter{SessionID: id, Limit: pageLength}), false; !reached; {
		_, more, err := j.store.Calls(ctx, f, func(call, result *session.Numbered) {
			f.Before = call.ID
			if result != nil {
				visit(endingOf(call, result))
				reached = result.At < since
			}
		})
		if err != nil || !more {
			return err
		}
	}
	return nil
}

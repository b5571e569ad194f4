package control

import (
	"cmp"
	"context"
	"slices"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/control/terminal/tmux"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// titleLookGap is the time between two looks at the title of a pane.
const titleLookGap = 2 * time.Second

func hasTitleStatus(a agent.Agent) bool { return a.Keyboard != nil && a.Keyboard.TitleStatus != nil }

// watchTitles answers the hub's queries about the titles of panes, until ctx ends.
func (c *Controller) watchTitles(ctx context.Context) {
	for slices.ContainsFunc(c.Agents, hasTitleStatus) {
		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(titleLookGap):
			for _, q := range c.Hub.TitleQueries() {
				c.noteTitle(ctx, &q)
			}
		}
	}
}

func (c *Controller) noteTitle(ctx context.Context, q *live.TitleQuery) {
	a := c.Agents.Find(func(a agent.Agent) bool { return a.Name == q.Client })
	if !hasTitleStatus(a) {
		return
	}
	title := titleOf(ctx, q)
	if ctx.Err() != nil {
		return
	}
	names := func(name string) bool { return a.Keyboard.TitleNames != nil && a.Keyboard.TitleNames(title, name) }
	c.Hub.NoteTitle(q, a.Keyboard.TitleStatus(title), !names(q.Name) && slices.ContainsFunc(q.OtherNames, names))
}

// titleOf returns the title of a session's tmux pane, or "" unless its process has the foreground there.
func titleOf(ctx context.Context, q *live.TitleQuery) string {
	if q.Pane.Kind != session.Tmux || q.Pane.Socket == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	screen, err := tmux.Panes{}.Look(ctx, q.Pane)
	if err != nil || !proc.InForeground(cmp.Or(q.Pane.PID, q.PID), screen.PID) {
		return ""
	}
	return screen.Title
}

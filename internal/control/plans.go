package control

import (
	"context"
	"slices"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/control/host"
	"whowaits/internal/control/terminal"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// planLookGap is the time between two looks at the pane of a session that waits with a plan.
const planLookGap = 2 * time.Second

// planWatch ends the waits for plans whose menu the user has closed in the terminal, of which their
// agent tells nobody. The menu must be seen open first, since a pane may show another session, and
// then closed twice, since an approval also closes it a moment before its turn begins.
type planWatch struct {
	*Controller
	look   func(ctx context.Context, sessionID string) terminal.PlanMenu
	closed map[waitingPlan]int // of the menus that were seen open, for how many looks in a row they have not been
}

type waitingPlan struct{ sessionID, askID string }

func hasPlanMenu(a agent.Agent) bool { return a.Keyboard != nil && a.Keyboard.PlanMenu != nil }

// watchPlans runs a planWatch until ctx ends.
func (c *Controller) watchPlans(ctx context.Context) {
	w := planWatch{Controller: c, look: c.terminals.LookForPlanMenu}
	for slices.ContainsFunc(c.Agents, hasPlanMenu) {
		select {
		case <-ctx.Done():
			return
		case <-session.NextTick(planLookGap):
			w.review(ctx)
		}
	}
}

func (w *planWatch) review(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, deliveryTime)
	defer cancel()
	rows, _ := w.Hub.Own().Rows()
	closed := map[waitingPlan]int{}
	for _, row := range rows {
		if !w.waitsWithPlan(row) {
			continue
		}
		plan := waitingPlan{row.ID, row.Asks[0].ID}
		looks, wasOpen := w.closed[plan]
		switch menu := w.look(ctx, row.ID); {
		case menu == terminal.MenuOpen, menu == terminal.MenuUnknown && wasOpen:
			closed[plan] = 0
		case menu == terminal.MenuClosed && wasOpen:
			closed[plan] = looks + 1
		}
		if closed[plan] >= 2 {
			w.end(ctx, plan)
		}
	}
	w.closed = closed
}

func (w *planWatch) waitsWithPlan(row *live.Row) bool {
	if row.Status != session.Blocked || len(row.Asks) != 1 || row.Asks[0].Action == nil || row.Asks[0].Action.Kind != session.ActionPlan {
		return false
	}
	source, _ := w.Hub.Replier(row.ID)
	return source.Route != host.FeedName && hasPlanMenu(w.Agents.Find(func(a agent.Agent) bool { return a.Name == row.Client }))
}

// end denies a plan with no message, which sends its agent nothing. That is not recorded, as nothing done in a terminal is.
func (w *planWatch) end(ctx context.Context, plan waitingPlan) {
	if _, err := w.answer(ctx, plan.sessionID, AnswerRequest{AskID: plan.askID}); err == nil {
		w.Hub.Seen(plan.sessionID)
	}
}

package terminal

import (
	"context"
	"slices"

	"whowaits/internal/agent"
)

// PlanMenu says whether a pane shows its agent's Keyboard.PlanMenu.
type PlanMenu int

// The states of that menu.
const (
	MenuUnknown PlanMenu = iota // the pane cannot be read, or something else has the keys
	MenuOpen
	MenuClosed // the input has the keys, and no turn runs
)

// LookForPlanMenu reads a session's pane. It presses nothing.
func (d *Driver) LookForPlanMenu(ctx context.Context, sessionID string) PlanMenu {
	p, err := d.open(ctx, sessionID)
	if err != nil {
		return MenuUnknown
	}
	defer p.unlock()
	if p.keyboard == nil || p.keyboard.PlanMenu == nil {
		return MenuUnknown
	}
	screen, err := p.lookAlone(ctx)
	if err != nil {
		return MenuUnknown
	}
	switch in := p.keyboard.Read(screen); {
	case in.State == agent.InDialog && slices.ContainsFunc(screen.Lines, p.keyboard.PlanMenu.MatchString):
		return MenuOpen
	case (in.State == agent.Empty || in.State == agent.Draft) && !in.Working:
		return MenuClosed
	default:
		return MenuUnknown
	}
}

package control

import (
	"context"
	"strings"
	"testing"

	"whowaits/internal/agent/all"
	"whowaits/internal/control/terminal"
	"whowaits/internal/session"
)

func TestAPlanWhoseMenuWasClosedWaitsNoMore(t *testing.T) {
	menus := map[string]terminal.PlanMenu{"open": terminal.MenuOpen, "closed": terminal.MenuClosed, "hidden": terminal.MenuUnknown}
	for _, c := range []struct {
		client string
		kind   session.ActionKind
		looks  string
		want   []string
	}{
		{"codex", session.ActionPlan, "open closed closed closed", []string{"ask false []"}},
		{"codex", session.ActionPlan, "open hidden closed closed", []string{"ask false []"}},
		{"codex", session.ActionPlan, "closed closed closed", nil},
		{"codex", session.ActionPlan, "open closed hidden closed open closed", nil},
		{"codex", session.ActionCommand, "open closed closed", nil},
		{"claude", session.ActionPlan, "open closed closed", nil},
	} {
		r := newRig(t)
		r.Agents = all.Known()
		r.Hub.Update("rig", []session.Observation{{
			SessionID: "s", Client: c.client, Source: session.SourceAgent, Status: session.Blocked, Reason: session.Permission, Route: "rig",
			Asks: []session.Ask{{ID: "ask", Action: &session.Action{Kind: c.kind}}},
		}})
		w := planWatch{Controller: r.Controller}
		for menu := range strings.FieldsSeq(c.looks) {
			w.look = func(context.Context, string) terminal.PlanMenu { return menus[menu] }
			w.review(t.Context())
		}
		r.equal([]any{c.client, c.kind, c.looks, r.delivered}, []any{c.client, c.kind, c.looks, c.want})
	}
}

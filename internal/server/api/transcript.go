package api

import (
	"context"
	"net/http"

	"whowaits/internal/history/takeout"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

func (a *API) registerTranscript() {
	route(a, http.MethodGet, "/api/agents/{id}/transcript", "getTranscript", "Tell whether a session's agent still has its transcript", a.getTranscript)
	route(a, http.MethodPost, "/api/agents/{id}/put-back", "putBack", "Put a deleted transcript back in its agent's folder", a.putBack)
}

// planFor returns the plan of the session that resuming id would resume.
func (a *API) planFor(ctx context.Context, id string) (s session.Session, plan takeout.Plan, err error) {
	a.catchUp(ctx)
	if s, err = a.topLevel(ctx, id); err != nil {
		return s, plan, err
	}
	if plan, err = a.Takeout.Plan(ctx, s.ID); plan.State != takeout.Restorable {
		return s, plan, err
	}
	if _, refusal := a.Local.resumer(&s); refusal != nil { // the files would not help
		plan = takeout.Plan{State: takeout.Lost, Reason: refusal.Error()}
	}
	return s, plan, nil
}

func (a *API) getTranscript(ctx context.Context, in *SessionPath) (*reply[wire.Transcript], error) {
	s, plan, err := a.planFor(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return &reply[wire.Transcript]{wire.Transcript{SessionID: s.ID, State: string(plan.State), Reason: plan.Reason, Files: plan.Paths()}}, nil
}

func (a *API) putBack(ctx context.Context, in *SessionPath) (*reply[wire.PutBack], error) {
	s, plan, err := a.planFor(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if plan.State == takeout.Lost {
		return nil, plan.Refusal(s.ID)
	}
	files, err := a.Takeout.PutBack(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	return &reply[wire.PutBack]{wire.PutBack{SessionID: s.ID, Files: files}}, nil
}

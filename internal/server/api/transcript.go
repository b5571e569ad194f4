package api

import (
	"context"

	"whowaits/internal/history/takeout"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

// planFor returns the plan of the session that resuming id would resume.
func (a *API) planFor(ctx context.Context, id string) (s session.Session, plan takeout.Plan, err error) {
	a.catchUp(ctx)
	s, err = a.topLevel(ctx, id)
	if err != nil {
		return s, plan, err
	}
	plan, err = a.Takeout.Plan(ctx, s.ID)
	if plan.State != takeout.Restorable {
		return s, plan, err
	}
	if _, refusal := a.Local.resumer(&s); refusal != nil { // the files would not help
		plan = takeout.Plan{State: takeout.Lost, Reason: refusal.Error()}
	}
	return s, plan, nil
}

func (a *API) getTranscript(ctx context.Context, in *IDPath) (*wire.Transcript, error) {
	s, plan, err := a.planFor(ctx, in.ID)
	return &wire.Transcript{SessionID: s.ID, State: string(plan.State), Reason: plan.Reason, Files: plan.Paths()}, err
}

func (a *API) putBack(ctx context.Context, in *IDPath) (*wire.PutBack, error) {
	s, plan, err := a.planFor(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if plan.State == takeout.Lost {
		return nil, plan.Refusal(s.ID)
	}
	files, err := a.Takeout.PutBack(ctx, s.ID)
	return &wire.PutBack{SessionID: s.ID, Files: files}, err
}

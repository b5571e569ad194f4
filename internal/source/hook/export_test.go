package hook

import (
	"context"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// Record records one payload that was sent at now, and offers no answer to it.
func (r *Recorder) Record(ctx context.Context, payload string, now session.Time) error {
	hosted := *r
	hosted.Caller.Getenv = agenttest.AsHosted(r.Caller.Getenv)
	_, err := hosted.record(ctx, payload, now)
	return err
}

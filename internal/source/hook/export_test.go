package hook

import (
	"context"
	"errors"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

// Record records one payload that was sent at now, and offers no answer to it. One that is malformed is dropped.
func (r *Recorder) Record(ctx context.Context, payload string, now session.Time) error {
	hosted := *r
	hosted.Caller.Getenv = agenttest.AsHosted(r.Caller.Getenv)
	if err := hosted.record(ctx, payload, now).err; !errors.Is(err, errBadEvent) {
		return err
	}
	return nil
}

package store

import "whowaits/internal/session"

// period is the time between two moments.
type period struct{ began, ended session.Time }

// sleepsIn returns a machine's sleeps that reach into p, oldest first.
func (t *tx) sleepsIn(machine string, p period) []period {
	if p.ended.Sub(p.began) < session.ShortestSleep {
		return nil
	}
	var sleep period
	all, err := collect(t, `SELECT began, ended FROM gaps WHERE machine = ? AND began < ? AND ended > ? AND cause = ? ORDER BY began`,
		[]any{machine, p.ended, p.began, session.GapAsleep}, &sleep, &sleep.began, &sleep.ended)
	t.fail(err)
	return all
}

// asleepMS returns how much of p lies in sleeps. They are oldest first, and overlap if the clock was set back.
func (p period) asleepMS(sleeps []period) (ms int64) {
	for _, sleep := range sleeps {
		if began, ended := max(sleep.began, p.began), min(sleep.ended, p.ended); began < ended {
			ms, p.began = ms+int64(ended-began), ended
		}
	}
	return ms
}

package session

import "time"

// Tick is the period of our closest looks at what raises no event. Those that look
// less often take a multiple of it.
const Tick = 500 * time.Millisecond

// NextTick fires when the clock next shows a multiple of period. All that poll thus
// wake together, and waking costs an idle daemon more than most of its looks do.
func NextTick(period time.Duration) <-chan time.Time {
	now := time.Now()
	return time.After(now.Truncate(period).Add(period).Sub(now))
}

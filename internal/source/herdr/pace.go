package herdr

import "time"

// pace is how long the feed waits for things.
type pace struct {
	scan  time.Duration // between looks for new sockets
	start time.Duration // for the sessions found at start, before we report without them
	call  time.Duration // for a reply

	poll   time.Duration // between reads when no event asks for one
	gap    time.Duration // between reads that events ask for
	settle time.Duration // for an event to explain a read, before the read wins
	look   time.Duration // between reads of a blocked pane's screen
	enter  time.Duration // for Herdr to press Enter after a prompt

	retry, retryMax time.Duration // before the first redial, and before any
	grace           time.Duration // in an outage, before statuses become unknown
	forget          time.Duration // in an outage, before panes are dropped
}

var usualPace = pace{
	scan: time.Second, start: time.Second, call: defaultTimeout,
	poll: 3 * time.Second, gap: 200 * time.Millisecond, settle: 600 * time.Millisecond,
	look: 300 * time.Millisecond, enter: 400 * time.Millisecond,
	retry: 100 * time.Millisecond, retryMax: 2 * time.Second, grace: 10 * time.Second, forget: 10 * time.Minute,
}

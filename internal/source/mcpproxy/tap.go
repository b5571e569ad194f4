package mcpproxy

import (
	"os"
	"sync/atomic"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

const (
	queueLength = 1 << 14
	queueBytes  = 16 << 20
	// flushTimeout is how long a stuck disk may delay our exit.
	flushTimeout = time.Second
)

// tap carries messages to a recorder. When that falls behind, they are dropped.
type tap struct {
	queue        chan message
	queued       atomic.Int64 // bytes
	dropped      atomic.Int64
	ending, done chan struct{}
}

func startTap(o *Options, server string) *tap {
	t := &tap{queue: make(chan message, queueLength), ending: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(t.done)
		data := o.Data()
		directory, _ := os.Getwd()
		if data == "" {
			return
		}
		r := &recorder{writer: newLogWriter(data), options: o, data: data, pending: map[uint64]int{}}
		r.facts.Server, r.facts.Directory = server, directory
		r.facts.Process, _ = proc.Identify(os.Getpid())
		t.feed(r, func() bool { return o.Excluded != nil && o.Excluded(directory) })
	}()
	return t
}

// feed checks for an exclusion once for each batch of queued messages, after all of them have arrived.
func (t *tap) feed(r *recorder, excluded func() bool) {
	for ended, cleared := false, 0; !ended; {
		select {
		case m := <-t.queue:
			if cleared == 0 {
				cleared = 1 + len(t.queue)
				r.pause(excluded())
			}
			cleared--
			t.queued.Add(-int64(len(m.text)))
			r.follow(m)
		case <-t.ending:
			ended = len(t.queue) == 0
		}
		if len(t.queue) == 0 && t.dropped.Load() > 0 {
			r.missed(session.Now(), t.dropped.Swap(0))
		}
	}
	r.close(session.Now())
}

// scanner returns a scanner for one direction.
func (t *tap) scanner(fromClient bool) *scanner {
	return &scanner{emit: func(text string, omitted int) {
		size := int64(len(text))
		if t.queued.Add(size) <= queueBytes {
			select {
			case t.queue <- message{fromClient, session.Now(), text, omitted}:
				return
			default:
			}
		}
		t.queued.Add(-size)
		t.dropped.Add(1)
	}}
}

// close lets the recorder catch up, for a moment at most.
func (t *tap) close() {
	close(t.ending)
	select {
	case <-t.done:
	case <-time.After(flushTimeout):
	}
}

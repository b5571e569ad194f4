package session

import (
	"cmp"
	"hash/crc32"
	"slices"
)

const (
	// manyFailures is how often in a row one call must fail to be worth a hint.
	manyFailures = 5
	// failureMemory is after how many results of other calls a failed one is forgotten.
	failureMemory = 12
)

// FailingCall is a call that failed each of the last times that a turn made it.
type FailingCall struct {
	Digest  uint32 `json:"digest"`
	Summary string `json:"summary"`
	Times   int    `json:"times"`
	Others  int    `json:"others,omitempty"` // results of other calls since it last failed
}

// digestOf is the same for calls that do the same. A command's input also has a description, which varies.
func digestOf(call *Message) uint32 {
	what := cmp.Or(call.Input, call.Text)
	if call.Action != nil && call.Action.Command != "" {
		what = call.Action.Command
	}
	return crc32.ChecksumIEEE([]byte(call.Tool + " " + what))
}

// noteResult counts a call's failure, or forgets its earlier ones.
func (t *Turn) noteResult(call *OpenCall, failed bool) {
	var failing []FailingCall // a new one, as copies of t share the old
	times := 1
	for _, f := range t.Failing {
		f.Others++
		if f.Digest == call.Digest {
			times += f.Times
		} else if f.Others < failureMemory {
			failing = append(failing, f)
		}
	}
	if failed {
		failing = append(failing, FailingCall{Digest: call.Digest, Summary: call.Summary, Times: times})
	}
	t.Failing = failing
}

// Stuck returns the latest call that has failed many times in a row, if there is one.
func (t *Turn) Stuck() (FailingCall, bool) {
	for _, f := range slices.Backward(t.Failing) {
		if f.Times >= manyFailures {
			return f, true
		}
	}
	return FailingCall{}, false
}

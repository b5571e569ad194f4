// Package channel is what the ways of reaching the user have in common.
package channel

import (
	"context"
	"time"
)

// Kind is what a message is about.
type Kind string

// The kinds of message.
const (
	Ask      Kind = "ask"
	Reminder Kind = "reminder"
	Finished Kind = "finished"
	Failed   Kind = "failed"
	Runaway  Kind = "runaway" // a working session has a hint
	Limit    Kind = "limit"   // a usage window is nearly full
	Cost     Kind = "cost"    // the day has cost the amount that was set
	Burst    Kind = "burst"   // several sessions at once
	Clear    Kind = "clear"   // takes back the message with the same tag
	Test     Kind = "test"
)

// The most characters in a message's text. They keep it within every service's limits.
const (
	MaxTitle = 140
	MaxBody  = 560
)

// Message is one notification. Its text is redacted, and must be shown as plain text.
type Message struct {
	// ID is the same in each attempt to deliver this message, and in no other message.
	ID          string
	Kind        Kind
	Title, Body string
	// Tag is 32 hexadecimal digits. A message replaces an earlier one with the same tag.
	Tag      string
	Path     string // the page of the dashboard that it opens
	URL      string // that page at the public URL; empty if there is none
	Sessions []string
	Urgent   bool // an agent waits for an answer
}

// Sender delivers messages to one target.
type Sender interface {
	// Send makes one attempt. Its error, usually a *Error, holds no secret and
	// nothing that the service wrote.
	Send(ctx context.Context, m Message) error
	Traits() Traits
}

// Traits describe a target.
type Traits struct {
	Channel, Target string // for the user to read
	Clears          bool   // it takes messages of kind Clear
	// The service takes Burst requests at once, and then one each Interval.
	Burst    int
	Interval time.Duration
}

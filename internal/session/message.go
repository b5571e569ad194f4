package session

import "github.com/cespare/xxhash/v2"

// Kind is a sort of message.
type Kind string

// The kinds that a reader sees.
const (
	Prompt   Kind = "prompt" // what a person submitted
	Brief    Kind = "brief"  // what a subagent was told
	Reply    Kind = "reply"
	Thinking Kind = "thinking"
	Call     Kind = "call"
	Result   Kind = "result"
	Notice   Kind = "notice" // a slash command, an interrupt, a compaction
	APIError Kind = "error"
)

// The hidden kinds, which carry bookkeeping in its place in the conversation.
const (
	Usage     Kind = "usage"
	TurnStart Kind = "start"
	TurnEnd   Kind = "end"
)

// Hidden reports whether k is bookkeeping.
func (k Kind) Hidden() bool { return k == Usage || k == TurnStart || k == TurnEnd }

// Purpose marks the messages that say something about status.
type Purpose string

// The purposes.
const (
	Asking     Purpose = "ask"      // puts a question to the user
	Delegating Purpose = "delegate" // runs a subagent
	Steering   Purpose = "steer"    // a prompt that joins the running turn
	// AskingAside puts a question to the user, and the turn goes on meanwhile.
	AskingAside Purpose = "aside"
	// Reported is recorded only once it has ended, while the calls beside it may still wait.
	Reported Purpose = "reported"
	// Retrying is a TurnStart that takes back the latest turn's end, since the agent tries its request again.
	Retrying Purpose = "retry"
)

// Message is one step of a conversation. The field numbers are part of the
// stored format: add new ones, and never reuse one.
type Message struct {
	Kind Kind   `cbor:"1,keyasint" json:"Kind"`
	At   Time   `cbor:"2,keyasint,omitempty" json:"At"`
	Text string `cbor:"3,keyasint,omitempty" json:"Text"` // for a Call, its command, file or question

	Tool    string   `cbor:"4,keyasint,omitempty" json:"Tool"`
	CallID  string   `cbor:"5,keyasint,omitempty" json:"CallID"`
	Input   string   `cbor:"6,keyasint,omitempty" json:"Input"`
	Purpose Purpose  `cbor:"7,keyasint,omitempty" json:"Purpose"`
	Options []string `cbor:"8,keyasint,omitempty" json:"Options"` // the answers that a question offers
	Failed  bool     `cbor:"9,keyasint,omitempty" json:"Failed"`  // on at most one Result of a call

	Tokens  *Tokens `cbor:"10,keyasint,omitempty" json:"Tokens"`  // what a Usage adds
	Model   string  `cbor:"11,keyasint,omitempty" json:"Model"`   // on a Usage
	Outcome Outcome `cbor:"12,keyasint,omitempty" json:"Outcome"` // on a TurnEnd

	// Key is the same in every copy of a message, and zero if it has no identity.
	Key uint64 `cbor:"13,keyasint,omitempty" json:"Key"`
	// Origin is the session that the transcript says this was copied from.
	Origin string `cbor:"14,keyasint,omitempty" json:"Origin"`
	// Firsthand says that the transcript shows signs of having been written as
	// this happened, which a copy lacks.
	Firsthand bool `cbor:"15,keyasint,omitempty" json:"Firsthand"`

	// ResetAt, on a rate-limited TurnEnd, is when the agent said the limit ends.
	ResetAt Time `cbor:"16,keyasint,omitempty" json:"ResetAt"`
	// ResultChars, on a Result whose text was not kept, is its length.
	ResultChars int `cbor:"17,keyasint,omitempty" json:"ResultChars"`

	// Quote says where an original has the text, which the store then need not keep.
	Quote *Quote `cbor:"18,keyasint,omitempty" json:"-"`

	// Action is what a Call means. On a Result it has the edits as they were made, if the agent says.
	Action *Action `cbor:"19,keyasint,omitempty" json:"Action,omitempty"`
	// Link is where a Notice leads.
	Link *Link `cbor:"20,keyasint,omitempty" json:"Link,omitempty"`

	// CacheWrite1h, on a Usage, is the part of Tokens.CacheWrite that is kept for an hour, at a higher price.
	CacheWrite1h int64 `cbor:"21,keyasint,omitempty" json:"CacheWrite1h,omitempty"`
	// RequestSize, on a Usage, is all the input of its request, cached or not. Each Usage of a response has the whole.
	RequestSize int64 `cbor:"22,keyasint,omitempty" json:"RequestSize,omitempty"`
	// Aside marks a Usage whose request is not the conversation's own, such as an advisor's.
	Aside bool `cbor:"23,keyasint,omitempty" json:"Aside,omitempty"`
}

// Link leads to another session or to a web page. It is a stored format, and the API gives it as it is.
type Link struct {
	SessionID string `cbor:"1,keyasint,omitempty" json:"session_id,omitempty" doc:"Such as the session in which this one goes on"`
	URL       string `cbor:"2,keyasint,omitempty" json:"url,omitempty" doc:"An http or https address, such as that of a pull request"`
}

// Quote is a JSON string in one of a session's originals. It is a stored format.
type Quote struct {
	_        struct{} `cbor:",toarray"`
	Original int
	Offset   int64
	Length   int
	Sum      uint32 // see QuoteSum
}

// QuoteSum returns the checksum of a Quote's bytes.
func QuoteSum(raw string) uint32 { return uint32(xxhash.Sum64String(raw)) }

// Numbered is a message with its place in the session, counted from 1, and its id.
type Numbered struct {
	Seq, ID int
	Message
}

// KeyOf makes a Message.Key or an anchor from an id and whatever tells apart
// the messages that share it. With no id there is no key.
func KeyOf(id string, parts ...string) uint64 {
	if id == "" {
		return 0
	}
	var h xxhash.Digest
	h.Reset()
	_, _ = h.WriteString(id)
	for _, part := range parts {
		_, _ = h.WriteString("\x00")
		_, _ = h.WriteString(part)
	}
	return h.Sum64()
}

package wire

// Digest is the answer of GET /api/digest.
type Digest struct {
	Since    float64  `json:"since"`
	Now      float64  `json:"now"`
	Waiting  []Live   `json:"waiting" doc:"Who waits now, longest first"`
	Finished []Ending `json:"finished" doc:"Newest first. A session is in one of the three lists at most, for its last ending"`
	Failed   []Ending `json:"failed"`
	Vanished []Ending `json:"vanished" doc:"They ended in mid-turn"`
	Cut      bool     `json:"cut,omitempty" doc:"Older endings were left out"`
	Waited   Waited   `json:"waited"`
}

// Ending is how a session's last turn in the stretch ended.
type Ending struct {
	ID        string `json:"id"`
	Client    string `json:"client"`
	Machine   string `json:"machine"`
	Title     string `json:"title"`
	Directory string `json:"directory"`
	Location
	TS        float64 `json:"ts"`
	Outcome   string  `json:"outcome,omitempty" enum:"completed,error,rate_limited"`
	LastWords string  `json:"last_words,omitempty"`
	Unseen    bool    `json:"unseen" doc:"No device has looked at it"`

	Unwatched bool    `json:"unwatched,omitempty" doc:"It vanished while nobody watched, and ts is when watching resumed"`
	Was       string  `json:"was,omitempty" enum:"working,blocked" doc:"What an unwatched one was last seen doing"`
	AtLeast   float64 `json:"at_least,omitempty" doc:"For how many seconds it was seen doing that"`
}

// Waited is how long agents waited on the user within the stretch, open waits included.
type Waited struct {
	Seconds float64 `json:"seconds"`
	Waits   int     `json:"waits"`
	Unknown int     `json:"unknown" doc:"Waits whose length nobody saw, which seconds leaves out"`
	AtLeast bool    `json:"at_least,omitempty" doc:"Part of the stretch or of a wait was not watched, so the truth may be more"`
}

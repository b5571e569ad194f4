package session

import "cmp"

// Tokens counts model usage. Input excludes cached tokens.
type Tokens struct {
	Input      int64 `cbor:"1,keyasint,omitempty" json:"Input"`
	Output     int64 `cbor:"2,keyasint,omitempty" json:"Output"`
	CacheRead  int64 `cbor:"3,keyasint,omitempty" json:"CacheRead"`
	CacheWrite int64 `cbor:"4,keyasint,omitempty" json:"CacheWrite"`
}

// Sent returns all the input, cached or not.
func (t Tokens) Sent() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// Sum returns the tokens of every kind.
func (t Tokens) Sum() int64 { return t.Sent() + t.Output }

// Plus returns the sum of t and u.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheRead + u.CacheRead, t.CacheWrite + u.CacheWrite}
}

// Minus returns t less u.
func (t Tokens) Minus(u Tokens) Tokens {
	return Tokens{t.Input - u.Input, t.Output - u.Output, t.CacheRead - u.CacheRead, t.CacheWrite - u.CacheWrite}
}

// Max returns the larger of each count.
func (t Tokens) Max(u Tokens) Tokens {
	return Tokens{max(t.Input, u.Input), max(t.Output, u.Output), max(t.CacheRead, u.CacheRead), max(t.CacheWrite, u.CacheWrite)}
}

// SizeEdges are the sizes of request above which a price may change. Stored totals
// keep the sizes between them apart, so a new edge holds only for what is read after it.
var SizeEdges = [...]int64{32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000}

// Tally sums a session's own messages: not those it inherited, nor its subagents'.
type Tally struct {
	Prompts     int    `json:"Prompts"`
	Calls       int    `json:"Calls"`
	Errors      int    `json:"Errors"`
	Tokens      Tokens `json:"Tokens"`
	LastTool    string `json:"LastTool"`
	FirstPrompt string `json:"FirstPrompt"` // an excerpt
}

// Count adds m.
func (t *Tally) Count(m *Message) {
	switch m.Kind {
	case Prompt, Brief:
		if m.Kind == Prompt {
			t.Prompts++
		}
		if t.FirstPrompt == "" {
			t.FirstPrompt = Excerpt(m.Text, TitleLength)
		}
	case Call:
		t.Calls++
		t.LastTool = cmp.Or(Excerpt(m.Tool, TitleLength), t.LastTool)
	case Result:
		if m.Failed {
			t.Errors++
		}
	case Usage:
		if m.Tokens != nil {
			t.Tokens = t.Tokens.Plus(*m.Tokens)
		}
	}
}

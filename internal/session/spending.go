package session

import "encoding/base64"

// Spending is a session's own tokens, kept apart by all that their price depends on. It is
// binary, and only the store writes and prices it.
type Spending string

// MarshalText implements encoding.TextMarshaler.
func (s Spending) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, []byte(s)), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Spending) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	*s = Spending(data)
	return err
}

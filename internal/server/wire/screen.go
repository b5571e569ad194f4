package wire

// Screen is what a session's pane shows.
type Screen struct {
	ID   string `json:"screen_id" doc:"Good for one request of keys. It stays while only a spinner or a clock moves"`
	Text string `json:"text" doc:"Plain text, with no control characters but line breaks"`
}

// KeysRequest presses keys in a session's pane.
type KeysRequest struct {
	ScreenID string   `json:"screen_id" minLength:"1" doc:"The screen that the keys are meant for"`
	Keys     []string `json:"keys" doc:"1 to 16 of up, down, left, right, tab, space, enter, esc, and the digits 0 to 9. Only the last may be enter, esc or a digit"`
}

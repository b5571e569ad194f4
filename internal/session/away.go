package session

import "time"

// How long away mode lasts.
const (
	DefaultAway = 2 * time.Hour
	MaxAway     = 12 * time.Hour
)

// Away is one machine's away mode, in which a finished turn that no pane holds waits in
// its hook for a reply. The zero Away is off.
type Away struct {
	Until   Time   `json:"Until"`
	Device  string `json:"Device"`            // the name of the one that switched it on
	Problem string `json:"Problem,omitempty"` // why no turn will wait, and the remedy
}

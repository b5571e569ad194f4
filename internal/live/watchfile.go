package live

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"whowaits/internal/session"
)

// watchFile is the path of the file that tells the next start where watching left off, however
// it ended and whether or not the database was in reach. Its first line is the last moment
// watched, of a fixed width so that it can be rewritten alone. The rest is a watchState.
type watchFile string

// watchState holds ids and times, and no words of any session. Its JSON is a stored format.
type watchState struct {
	Stopped   bool                    `json:"stopped,omitempty"`
	Open      []leftOpen              `json:"open,omitempty"`
	Unsaved   session.Unwatched       `json:"unsaved"`
	Dismissed map[string]dismissal    `json:"dismissed,omitempty"`
	Snoozed   map[string]snooze       `json:"snoozed,omitempty"`
	Elsewhere map[string]session.Time `json:"dismissed_elsewhere,omitempty"`
}

// leftOpen is a connected session, as it was when last watched.
type leftOpen struct {
	ID     string         `json:"id"`
	Status session.Status `json:"status"`
	Reason session.Reason `json:"reason,omitempty"`
	Since  session.Time   `json:"since,omitempty"` // from when Status is known to have held
	Until  session.Time   `json:"until,omitempty"` // if zero, the file's first line
	PID    int            `json:"pid,omitempty"`
	// Feeds are those that spoke of it, if none named its process.
	Feeds       []string `json:"feeds,omitempty"`
	Placeholder bool     `json:"placeholder,omitempty"`

	continued bool // its span has gone on after the gap
}

// read returns a zero time if there is no file.
func (f watchFile) read() (watched session.Time, state watchState, err error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, state, nil
	} else if err != nil {
		return 0, state, err
	}
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	ms, err := strconv.ParseInt(string(first), 10, 64)
	// The tail of a longer state may follow, if we were killed before cutting that off.
	if err := cmp.Or(err, json.NewDecoder(bytes.NewReader(rest)).Decode(&state)); err != nil {
		return 0, watchState{}, fmt.Errorf("%s is damaged: %w", f, err)
	}
	return session.Time(ms), state, nil
}

// write replaces the file's content in place, with one call, which a kill does not tear and
// a full disk seldom refuses. A nil state says that the one in the file has held until watched.
func (f watchFile) write(watched session.Time, state []byte) error {
	flags := os.O_WRONLY
	if state != nil {
		flags |= os.O_CREATE
	}
	file, err := os.OpenFile(string(f), flags, 0o600)
	if err != nil {
		return err
	}
	n, err := file.Write(append(fmt.Appendf(nil, "%016d\n", watched), state...))
	if err == nil && state != nil {
		err = file.Truncate(int64(n))
	}
	return errors.Join(err, file.Close())
}

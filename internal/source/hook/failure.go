package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const (
	// noteTime is how long a hook that has failed may take to say so.
	noteTime = 200 * time.Millisecond
	// maxError is the length at which a Failure's text is cut.
	maxError = 400
)

// These stand in for the real errors, which may quote an event. All others name only our own files.
var (
	errBadEvent = errors.New("the event was not a JSON object of at most 64 MiB")
	errCrashed  = errors.New("whowaits crashed on the event")
	errTooSlow  = errors.New("the event was not read and recorded within " + recordTime.String())
)

// Failure is what went wrong with the last call of an agent's hooks.
type Failure struct {
	At    session.Time `json:"at"`
	Error string       `json:"error"`
	// Spared says that the event was recorded all the same, in the spare folder.
	Spared bool `json:"spared,omitempty"`
}

func (f folder) failureFile() string { return filepath.Join(string(f), "last.failure") }

// foldersOf returns an agent's folder in the data folder and, if there is one, in the spare folder.
func foldersOf(data, spare, agentName string) []folder {
	if spare == "" {
		return []folder{folderOf(data, agentName)}
	}
	return []folder{folderOf(data, agentName), folderOf(spare, agentName)}
}

// noteFailure leaves a Failure in the first folder that takes it.
func (r *Recorder) noteFailure(ctx context.Context, err error, spared bool) {
	ctx, cancel := context.WithTimeout(ctx, noteTime)
	defer cancel()
	failure := Failure{At: session.Now(), Error: err.Error(), Spared: spared}
	sys.Guarded(ctx, false, func() bool {
		for _, f := range foldersOf(r.Data, r.Spare, r.Agent.Name) {
			if os.MkdirAll(string(f), 0o700) == nil && writeJSON(f.failureFile(), failure) == nil {
				return true
			}
		}
		return false
	})
}

func (r *Recorder) clearFailure() {
	for _, f := range foldersOf(r.Data, r.Spare, r.Agent.Name) {
		_ = os.Remove(f.failureFile()) // there hardly ever is one
	}
}

// LastFailure returns how the last call of an agent's hooks failed, if it did.
func LastFailure(data, spare, agentName string) (last Failure, failed bool) {
	for _, f := range foldersOf(data, spare, agentName) {
		var failure Failure
		if readJSON(f.failureFile(), &failure) == nil && failure.At > last.At {
			last = failure
		}
	}
	last.Error = session.Excerpt(last.Error, maxError)
	return last, last.At != 0
}

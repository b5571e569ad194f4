package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/sys/datadir"
	"whowaits/internal/sys/proc"
)

// askFile is the path, less a suffix, of the files by which one ask is answered.
//
// The hook writes the ask, and waits for as long as that file exists. The daemon
// writes the answer. The hook takes it by a rename, or the daemon takes it back by
// a removal, and only one of those can succeed. A second rename says that the agent
// has been given it.
type askFile string

const (
	askSuffix    = ".ask"
	answerSuffix = ".answer"
	takenSuffix  = ".taken"
	givenSuffix  = ".given"
	newSuffix    = ".new"
)

func isAskSuffix(suffix string) bool {
	return slices.Contains([]string{askSuffix, answerSuffix, takenSuffix, givenSuffix}, suffix)
}

// postedAsk is the content of the file that holds the ask.
type postedAsk struct {
	Ask    session.Ask   `json:"ask"`
	Waiter proc.Identity `json:"waiter"`
	// Hidden says that the terminal shows no prompt while the hook waits.
	Hidden bool `json:"hidden,omitempty"`
	// Key is the waiter's, for the answer.
	Key publicKey `json:"key,omitempty"`
	// Concealed says that Ask is left out. Sealed then has it, if there was a daemon to seal it for.
	Concealed bool   `json:"concealed,omitempty"`
	Sealed    []byte `json:"sealed,omitempty"`
}

func (p postedAsk) conceal(daemon publicKey) postedAsk {
	p.Ask, p.Concealed, p.Sealed = session.Ask{}, true, daemon.seal(p.Ask)
	return p
}

// reveal reports whether p has its ask, or key gives it back.
func (p *postedAsk) reveal(key privateKey) bool { return !p.Concealed || key.open(p.Sealed, &p.Ask) }

// delivery is the content of the answer file: the answer, sealed for the hook that waits.
type delivery struct {
	Sealed []byte `json:"sealed"`
}

func (f folder) askFile(askID string) askFile {
	return askFile(filepath.Join(string(f), filepath.Base(askID)))
}

func (s askFile) file(suffix string) string { return string(s) + suffix }

func (s askFile) has(suffix string) bool {
	_, err := os.Stat(s.file(suffix))
	return err == nil
}

func (s askFile) read(suffix string, into any) error { return readJSON(s.file(suffix), into) }

// awaited reports whether a hook waits on s.
func (s askFile) awaited() bool {
	var p postedAsk
	return s.read(askSuffix, &p) == nil && p.Waiter.Alive()
}

func (s askFile) move(from, to string) bool { return os.Rename(s.file(from), s.file(to)) == nil }

func (s askFile) remove(suffix string) bool { return os.Remove(s.file(suffix)) == nil }

func readJSON(path string, into any) error {
	data, err := agent.ReadFile(path, maxPayload)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// writeJSON replaces a file in one step. There is no sync: none of these files means
// anything once the machine has gone down.
func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	draft := path + newSuffix
	if os.WriteFile(draft, data, 0o600) != nil {
		// The disk may be full, so take the data folder's reserve and try again.
		datadir.Dir(filepath.Join(filepath.Dir(path), "..", "..")).FreeReserve()
		if err := os.WriteFile(draft, data, 0o600); err != nil {
			return err
		}
	}
	return sys.Replace(draft, path)
}

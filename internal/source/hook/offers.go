package hook

import (
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// offered is a process file's note of an ask that a hook waits on. The rest is in its askFile.
type offered struct {
	ID      string `json:"id"`
	Command string `json:"command,omitempty"` // what approving it would start
}

// offer is an offered ask as a reader follows it.
type offer struct {
	postedAsk
	lookout  *proc.Lookout
	approved bool // in the terminal
}

// offers holds the asks that one read has met, by id, so that each is loaded once.
type offers map[string]*offer

// follow adds a step's asks to o, and returns those that can be answered. hidden says
// that one of them keeps the terminal from showing its prompt.
func (o offers) follow(dir folder, s *step, known offers, key privateKey) (open []session.Ask, hidden bool) {
	for _, note := range s.Offers {
		asked, it := dir.askFile(note.ID), known[note.ID]
		if it == nil {
			it = &offer{}
			if asked.read(askSuffix, &it.postedAsk) != nil || !it.reveal(key) {
				continue
			}
			it.lookout = &proc.Lookout{PID: s.Says.PID, Command: note.Command, Since: time.UnixMilli(int64(it.Ask.At))}
		}
		if !asked.has(askSuffix) {
			continue
		}
		if !it.Waiter.Alive() || it.Key == nil { // no answer could reach it, so the terminal decides
			asked.remove(askSuffix)
			continue
		}
		// With several asks the session stays blocked when one is approved in the
		// terminal, and only its command shows which.
		if len(s.Offers) > 1 && note.Command != "" && !it.Hidden && !it.approved {
			it.approved = it.lookout.Running()
		}
		o[note.ID] = it
		if !it.approved {
			open, hidden = append(open, it.Ask), hidden || it.Hidden
		}
	}
	return open, hidden
}

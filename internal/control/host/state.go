package host

import (
	"cmp"
	"slices"

	"whowaits/internal/session"
)

// State is a hosted session at one moment.
type State struct {
	ID, Directory, Agent string
	SourceType, SourceID string
	Name                 string // empty unless the user or the agent named it
	NamedByUser          bool
	CreatedAt            session.Time
	UpdatedAt            session.Time // the watermark; zero until a running prompt has ended

	Clients                                  int
	Active                                   bool
	WaitingForPermission, WaitingForQuestion bool
	Prompts                                  []Pending // the running one, and then those that wait
	Asks                                     []*Ask    // the open ones, oldest first
	TurnError                                *Failure  // of the latest turn, if it failed
}

// Failure says why a prompt failed.
type Failure struct {
	Message string `json:"message"`
	Code    string `json:"code,omitempty"`
}

// Live returns the sessions in a workspace's folder, oldest first, from memory.
func (h *Host) Live(dir string) []State {
	var all []State
	h.mu.Lock()
	for _, s := range h.sessions {
		if s.ws.Dir == dir {
			all = append(all, s.stateLocked())
		}
	}
	h.mu.Unlock()
	slices.SortFunc(all, func(a, b State) int { return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return all
}

// Hosts reports, from memory, whether a session is hosted now.
func (h *Host) Hosts(id string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sessions[id] != nil
}

// Status returns one session, from memory. It refuses one that is closing or whose
// workspace may not be used.
func (h *Host) Status(id string) (state State, err error) {
	err = h.with(id, func(s *hosted) error {
		state = s.stateLocked()
		return nil
	})
	return state, err
}

// Stamp differs whenever Live may answer otherwise. It takes no lock.
func (h *Host) Stamp() uint64 { return h.stamp.Load() }

func (s *hosted) stateLocked() State {
	state := State{
		ID: s.id, Directory: s.ws.Dir, Agent: s.child.agent, SourceType: s.sourceType, SourceID: s.sourceID,
		Name: s.name, NamedByUser: s.namedByUser, CreatedAt: s.createdAt, UpdatedAt: s.watermark,
		Clients: len(s.clients), Active: len(s.pending) > 0, Asks: slices.Clone(s.asks), TurnError: s.turnError,
	}
	for _, p := range s.pending {
		state.Prompts = append(state.Prompts, p.Pending)
	}
	for _, ask := range s.asks {
		state.WaitingForQuestion = state.WaitingForQuestion || ask.brief.Kind == session.Question
		state.WaitingForPermission = state.WaitingForPermission || ask.brief.Kind == session.Permission
	}
	return state
}

package workspaces

import (
	"encoding/json"
	"slices"
	"strconv"

	"whowaits/internal/control/host"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

type liveRow struct {
	SessionID   string  `json:"sessionId"`
	ClientCount int     `json:"clientCount"`
	Active      bool    `json:"hasActivePrompt"`
	Permission  bool    `json:"isWaitingForPermission"`
	Question    bool    `json:"isWaitingForUserQuestion"`
	UpdatedAt   isoTime `json:"updatedAt,omitzero"`
}

// liveAnswer is a body that holds for as long as its stamp does.
type liveAnswer struct {
	stamp  liveStamp
	body   []byte
	length []string
}

type liveStamp struct {
	version   session.Version
	host, hub uint64
}

var jsonType = []string{"application/json"}

// liveState is polled, so it answers from memory, and mostly with bytes that it has made before.
func (a *API) liveState(c call) (any, error) {
	ws, err := a.selected(c.Request)
	if err != nil {
		return nil, err
	}
	if err := ws.Usable(); err != nil {
		return nil, err
	}
	// The stamp is read first, so the rows are at least as fresh as the version beside them.
	stamp := liveStamp{ws.Version(), a.Host.Stamp(), a.Hub.Stamp()}
	kept, _ := a.states.Load(ws.ID)
	answer, _ := kept.(*liveAnswer)
	if answer == nil || answer.stamp != stamp {
		rows := []liveRow{}
		for _, s := range a.liveIn(ws) {
			rows = append(rows, liveRow{s.ID, s.Clients, s.Active, s.WaitingForPermission, s.WaitingForQuestion, isoTime(s.UpdatedAt)})
		}
		body, err := json.Marshal(map[string]any{
			"v": 1, "catalogVersion": map[string]any{"generation": stamp.version.Generation, "revision": stamp.version.Revision}, "sessions": rows,
		})
		if err != nil {
			return nil, err
		}
		if err := ws.Usable(); err != nil {
			return nil, err
		}
		answer = &liveAnswer{stamp, body, []string{strconv.Itoa(len(body))}}
		a.states.Store(ws.ID, answer)
	}
	header := c.w.Header()
	header["Content-Type"], header["Content-Length"] = jsonType, answer.length
	_, _ = c.w.Write(answer.body) // it fails only if the client has left
	return nil, nil
}

// liveIn returns a workspace's live sessions: ours, and then those that other
// processes hold there, which have no Agent and no clients.
func (a *API) liveIn(ws *workspace.Workspace) []host.State {
	hosted := a.Host.Live(ws.Dir)
	all := slices.Clip(hosted)
	for _, row := range a.Hub.HeldIn(ws.Dir) {
		if slices.ContainsFunc(hosted, func(s host.State) bool { return s.ID == row.ID }) {
			continue
		}
		blocked := row.Status == session.Blocked
		s := host.State{
			ID: row.ID, Directory: ws.Dir, Active: row.Status == session.Working || blocked && row.Reason != session.Dialog,
			WaitingForPermission: blocked && row.Reason == session.Permission, WaitingForQuestion: blocked && row.Reason == session.Question,
		}
		if row.Watermark >= max(row.ConnectedAt, ws.Started) {
			s.UpdatedAt = row.Watermark
		}
		all = append(all, s)
	}
	return all
}

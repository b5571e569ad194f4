package workspaces

import (
	"slices"

	"whowaits/internal/workspace"
)

// livePollMS is how often clients are told to poll the live state.
const livePollMS = 5000

type workspaceEntry struct {
	ID        string `json:"id"`
	Cwd       string `json:"cwd"`
	Primary   bool   `json:"primary"`
	Trusted   bool   `json:"trusted"`
	Removable bool   `json:"removable"`
}

func (a *API) capabilities(call) (any, error) {
	limits, entries := a.Host.Settings, []workspaceEntry{}
	for _, ws := range a.Workspaces.All() {
		entries = append(entries, workspaceEntry{ws.ID, ws.Dir, ws.Primary, ws.Trusted, ws.Removable})
	}
	features := slices.Concat([]string{"health", "capabilities", "workspace_session_live_state"}, sessionFeatures, catalogFeatures)
	if len(entries) > 1 {
		features = append(features, "multi_workspace_sessions")
	}
	if limits.PromptDeadline > 0 {
		features = append(features, "prompt_absolute_deadline")
	}
	body := map[string]any{
		"v": 1, "protocolVersions": map[string]any{"current": "v1", "supported": []string{"v1"}},
		"mode": "http-bridge", "features": features, "modelServices": []string{}, "transports": []string{"rest"},
		"policy": map[string]string{"permission": "first-responder"}, "sessionLiveStatePollIntervalMs": livePollMS,
		"limits": map[string]any{
			"maxPendingPromptsPerSession": limits.MaxPendingPrompts, "maxSessionsPerWorkspace": limits.MaxSessions,
			"maxTotalSessions": limits.MaxTotalSessions, "sessionRestoreTimeoutMs": limits.AgentTimeout.Milliseconds(),
			"maxRegisteredWorkspaces": workspace.Max,
		},
		"workspaces": entries,
	}
	if primary := a.Workspaces.Primary(); primary != nil {
		body["workspaceCwd"] = primary.Dir
	}
	return body, nil
}

package session

// StartChoices are what a session can be started with on one machine. The API gives them as they are.
type StartChoices struct {
	Folders []StartFolder   `json:"folders" doc:"The workspaces"`
	Recent  []string        `json:"recent,omitempty" doc:"For an admin: the other folders of this machine's latest sessions that still exist"`
	Tmux    StartPlace      `json:"tmux"`
	Hosted  StartPlace      `json:"hosted"`
	Windows []StartedWindow `json:"windows" doc:"The sessions that were started in tmux, and still run"`
}

// StartFolder is a workspace.
type StartFolder struct {
	ID         string `json:"id"`
	Path       string `json:"path"`
	Trusted    bool   `json:"trusted"`
	Usable     bool   `json:"usable" doc:"It is trusted, and exists"`
	Removable  bool   `json:"removable" doc:"An admin added it, and may remove it"`
	WorktreeOf string `json:"worktree_of,omitempty" doc:"For a worktree that whowaits made, the workspace whose trust it has"`
	Branch     string `json:"branch,omitempty" doc:"The branch that the worktree was made for"`
}

// StartPlace is tmux, or the host.
type StartPlace struct {
	Unavailable string       `json:"unavailable,omitempty" doc:"Why no session can start there, if none can"`
	Agents      []StartAgent `json:"agents"`
}

// StartAgent is an agent in one place.
type StartAgent struct {
	Name      string          `json:"name"`
	Label     string          `json:"label"`
	Installed bool            `json:"installed"`
	Install   string          `json:"install,omitempty" doc:"The command that installs it"`
	Default   bool            `json:"default"`
	Models    []SettingOption `json:"models,omitempty"`
	Modes     []SettingOption `json:"modes,omitempty"`
	AnyModel  bool            `json:"any_model" doc:"It may have models that are not listed"`
	AnyMode   bool            `json:"any_mode" doc:"It may have modes that are not listed"`
}

// StartedWindow is a session that we started in tmux.
type StartedWindow struct {
	SessionID string `json:"session_id"`
	Client    string `json:"client"`
	Directory string `json:"directory"`
	Attach    string `json:"attach" doc:"The shell command that shows it, on its machine"`
}

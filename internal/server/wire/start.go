package wire

// NewSessionRequest starts a session.
type NewSessionRequest struct {
	Directory string `json:"directory" minLength:"1" maxLength:"4096" doc:"A trusted workspace: absolute, or starting with ~/"`
	Client    string `json:"client,omitempty" maxLength:"200" doc:"An agent's name from /api/start, or else the default"`
	Prompt    string `json:"prompt,omitempty"`
	Model     string `json:"model,omitempty" maxLength:"512"`
	Mode      string `json:"mode,omitempty" maxLength:"512" doc:"One of the agent's own, from /api/start"`
	Worktree  string `json:"worktree,omitempty" maxLength:"200" doc:"A branch to run on, in a new git worktree. It is made if there is none"`
	Place     string `json:"place,omitempty" enum:"hosted,tmux" doc:"By default, hosted"`
	Machine   string `json:"machine,omitempty" maxLength:"200" doc:"The name or id of a machine that shares the database; by default this one"`
}

// NewSession is a session that a NewSessionRequest began.
type NewSession struct {
	ID          string `json:"id"`
	Placeholder bool   `json:"placeholder,omitempty" doc:"The agent has not told its own id yet. This one names the row until it does"`
	Directory   string `json:"directory" doc:"Where it runs"`
	Attach      string `json:"attach,omitempty" doc:"For one in tmux, the shell command that shows it, on its machine"`
}

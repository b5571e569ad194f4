package wire

// Resume is the answer of GET /api/agents/{id}/resume.
type Resume struct {
	Command   string   `json:"command" doc:"One line for a POSIX shell: a cd to directory, then argv with environ"`
	Argv      []string `json:"argv" doc:"The agent's program and its arguments"`
	Environ   []string `json:"environ,omitempty" doc:"The variables to set, as NAME=VALUE, for a session from a further folder of its agent"`
	Directory string   `json:"directory" doc:"Where to run it"`
	SessionID string   `json:"session_id" doc:"The session that it resumes: for a subagent, the one that started it"`
	Running   bool     `json:"running" doc:"A process holds that session now"`
	Note      string   `json:"note,omitempty" doc:"What to tell the user first"`
}

// Transcript is the answer of GET /api/agents/{id}/transcript.
type Transcript struct {
	SessionID string   `json:"session_id" doc:"For a subagent, the session that started it"`
	State     string   `json:"state" enum:"present,partial,restorable,lost" doc:"The agent has all of it as far as is known, a part, none until it is put back, or none for good"`
	Reason    string   `json:"reason,omitempty" doc:"Explains any state but present"`
	Files     []string `json:"files" doc:"What putting it back would add, the transcript first"`
}

// PutBack is the answer of POST /api/agents/{id}/put-back.
type PutBack struct {
	SessionID string   `json:"session_id" doc:"For a subagent, the session that started it"`
	Files     []string `json:"files" doc:"What was added, the transcript first; empty if nothing was missing"`
}

package wire

// Usage is the answer of GET /api/usage.
type Usage struct {
	By    string     `json:"by"`
	Rows  []UsageRow `json:"rows" doc:"Those with tokens. Periods are oldest first, and all else has the highest cost first"`
	Rest  *UsageRest `json:"rest,omitempty" doc:"The rows that limit leaves out"`
	Total Used       `json:"total"`
}

// Used is tokens, and what they cost.
type Used struct {
	Tokens Tokens `json:"tokens"`
	Cost
}

// UsageRow is one period, project, model or session. A session includes its subagents.
type UsageRow struct {
	Key     string `json:"key" doc:"A day, a week's Monday, a month as 2026-03, a project, a model or a session's id. Empty if unknown"`
	Title   string `json:"title,omitempty" doc:"Of a session"`
	Client  string `json:"client,omitempty" doc:"Of a session"`
	Project string `json:"project,omitempty" doc:"Of a session"`
	Used
}

// UsageRest sums some rows.
type UsageRest struct {
	Rows int `json:"rows"`
	Used
}

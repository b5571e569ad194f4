package wire

// ReindexRequest is the body of POST /api/reindex.
type ReindexRequest struct {
	SessionID string `json:"session_id,omitempty" doc:"Only this session, with its subagents and MCP calls"`
}

// Reindex is the answer of POST /api/reindex.
type Reindex struct {
	Sessions int `json:"sessions" doc:"How many are read again. The index of /api/live has the progress"`
}

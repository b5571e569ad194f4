package wire

// SearchPage is the answer of GET /api/search.
type SearchPage struct {
	Results []Hit   `json:"results" doc:"One for each session, the most recent first; with session_id, each of its messages in order"`
	Next    *string `json:"next" doc:"A page can be short, or empty, and still have a next: one request reads only so much text"`
}

// Hit is a place where a search found its words.
type Hit struct {
	SessionID string        `json:"session_id"`
	MessageID *int          `json:"message_id" doc:"Null for a title"`
	Kind      string        `json:"kind" enum:"title,prompt,reply,tool_input,tool_output"`
	Tool      string        `json:"tool,omitempty" doc:"The tool whose input or output it is"`
	At        float64       `json:"at,omitempty" doc:"When the message was written"`
	Snippet   string        `json:"snippet" doc:"Plain text around the words, on one line"`
	Parts     []SnippetPart `json:"parts" doc:"The snippet again, cut where a match begins or ends"`
	Session   Session       `json:"session"`
}

// SnippetPart is a stretch of a snippet.
type SnippetPart struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Facets is the answer of GET /api/search/facets: what a search can be filtered by.
type Facets struct {
	Projects []string `json:"projects" doc:"The projects of sessions, the most recently active first"`
	Branches []string `json:"branches" doc:"Those of the project asked for, the most recently active first"`
}

package wire

// ClientList is the agents that this build knows. A session's client may be none of them.
type ClientList struct {
	Clients []Client `json:"clients" nullable:"false"`
}

// Client describes an agent.
type Client struct {
	Name               string  `json:"name" doc:"The client of its sessions"`
	Label              string  `json:"label"`
	Mark               string  `json:"mark,omitempty" doc:"Its shape, as SVG path data in a box of 16 by 16, filled by the even-odd rule"`
	Color              string  `json:"color,omitempty" doc:"The colour of its mark, as #rrggbb"`
	MCPName            string  `json:"mcp_name,omitempty" doc:"The client of its calls to a wrapped MCP server, which a dash and the server's name may follow"`
	Install            string  `json:"install,omitempty" doc:"The command that installs what hosting it needs"`
	PermissionsCommand string  `json:"permissions_command,omitempty" doc:"What to type in it to allow a tool in advance"`
	AwayMode           bool    `json:"away_mode,omitempty" doc:"Its finished turns can wait for a reply in away mode"`
	ResumeCaution      Caution `json:"resume_caution,omitzero" doc:"What to know before resuming one of its sessions"`
}

// Caution is a warning.
type Caution struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

package live

import "whowaits/internal/session"

// MayEdit reports whether r's session is running and can change files, which the row of an MCP process cannot.
func (r *Row) MayEdit() bool { return r.Connected && r.Source != session.SourceMCP }

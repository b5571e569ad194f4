package cli

import (
	"context"
	"fmt"

	"whowaits/internal/client"
	"whowaits/internal/client/mcpserver"
	"whowaits/internal/source/mcpproxy"
	"whowaits/internal/sys/version"
)

const aboutServer = "\"whowaits mcp\" is a read-only MCP server on standard input and output. Through it an agent can see\n" +
	"who is waiting, search and read your sessions, and get a digest. It asks the running daemon."

// serveTools runs our own MCP server.
func (a *app) serveTools(ctx context.Context, o *mcpproxy.Options, loadSettings func() error) error {
	if isTerminal(a.Stdin) {
		printf(a.Stderr, "%s\n\nAn agent starts it, not you. Add it to one with:\n\n", aboutServer)
		for _, known := range o.Agents {
			if known.MCP.Add != "" {
				printf(a.Stderr, "  %s\n", known.MCP.Add)
			}
		}
		printf(a.Stderr, "\nTo record the calls to another MCP server, see \"whowaits mcp --help\".\n")
		return nil
	}
	tools := mcpserver.Options{Version: version.String(), Caller: o.Caller, Connect: func() (*client.Client, error) {
		if err := loadSettings(); err != nil {
			return nil, fmt.Errorf("%w; correct that, and restart this MCP server", err)
		}
		return a.connect()
	}}
	in, out, done := mcpproxy.Observe(o, mcpserver.Name)
	defer done()
	if err := mcpserver.Serve(ctx, in, out, tools); err != nil {
		return fmt.Errorf("serve the MCP client: %w", err)
	}
	return nil
}

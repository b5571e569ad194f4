package cli

import (
	"context"
	"fmt"
	"net/url"
	"os"

	"golang.org/x/term"

	"whowaits/internal/client/mcpserver"
	"whowaits/internal/server/wire"
	"whowaits/internal/source/mcpproxy"
	"whowaits/internal/sys/version"
)

const aboutServer = "\"whowaits mcp\" is a read-only MCP server on standard input and output. Through it an agent can see\n" +
	"who is waiting, search and read your sessions, and get a digest. It asks the running daemon."

// serveTools runs our own MCP server. settle reads the settings.
func (a *app) serveTools(ctx context.Context, o *mcpproxy.Options, settle func() error) error {
	if file, ok := a.Stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		printf(a.Stderr, "%s\n\nAn agent starts it, not you. Add it to one with:\n\n", aboutServer)
		for _, known := range o.Agents {
			if known.MCP.Add != "" {
				printf(a.Stderr, "  %s\n", known.MCP.Add)
			}
		}
		printf(a.Stderr, "\nTo record the calls to another MCP server, see \"whowaits mcp --help\".\n")
		return nil
	}
	tools := mcpserver.Options{Version: version.String(), Caller: o.Caller, Connect: func() (mcpserver.Daemon, error) {
		if err := settle(); err != nil {
			return nil, fmt.Errorf("%w; correct that, and restart this MCP server", err)
		}
		c, err := a.connect()
		return toolClient{c}, err
	}}
	in, out, done := mcpproxy.Observe(o, mcpserver.Name)
	defer done()
	if err := mcpserver.Serve(ctx, in, out, tools); err != nil {
		return fmt.Errorf("serve the MCP client: %w", err)
	}
	return nil
}

// toolClient lends the tools the reading half of a client.
type toolClient struct{ client *client }

func (t toolClient) Get(ctx context.Context, path string, query url.Values, answer any) error {
	return t.client.get(ctx, path, query, answer)
}

func (t toolClient) Resolve(ctx context.Context, id string) (wire.Session, error) {
	return t.client.resolve(ctx, id)
}

func (t toolClient) Close() { t.client.http.CloseIdleConnections() }

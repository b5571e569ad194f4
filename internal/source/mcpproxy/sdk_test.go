package mcpproxy

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"whowaits/internal/session"
)

type order struct {
	Item     string `json:"item"`
	Password string `json:"password,omitempty"`
}

func serveShop() {
	server := sdk.NewServer(&sdk.Implementation{Name: "shop"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "buy"}, func(_ context.Context, _ *sdk.CallToolRequest, o order) (*sdk.CallToolResult, any, error) {
		if o.Item == "moon" {
			return nil, nil, errors.New("not for sale")
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "a receipt for " + o.Item}}}, nil, nil
	})
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

func TestRealClientAndServer(t *testing.T) {
	data := filepath.Join(t.TempDir(), "not", "made", "yet")
	cmd := wrapper(t, data, self(t), "serve")
	var err error
	cmd.Dir, err = filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	client, err := sdk.NewClient(&sdk.Implementation{Name: "editor", Version: "3.1"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	must(t, err)

	result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "buy", Arguments: order{"tea", "hunter2"}})
	must(t, err)
	equal(t, "the answer", result.Content[0].(*sdk.TextContent).Text, "a receipt for tea")
	result, err = client.CallTool(t.Context(), &sdk.CallToolParams{Name: "buy", Arguments: order{Item: "moon"}})
	must(t, err)
	equal(t, "the tool's failure", result.IsError, true)
	_, err = client.CallTool(t.Context(), &sdk.CallToolParams{Name: "steal"})
	if err == nil {
		t.Error("the server's error did not reach the client")
	}
	must(t, client.Close())

	b := readLog(t, data)
	equal(t, "details", b.Details, session.Details{
		Client: "editor", ClientVersion: "3.1", Directory: cmd.Dir, Title: "MCP server " + filepath.Base(self(t)),
	})
	lines := story(b)
	if len(lines) != 6 || b.Messages[1].ResultChars < len("a receipt for tea") || !strings.HasPrefix(lines[5], "3 failed: ") {
		t.Fatalf("recorded %q", lines)
	}
	equal(t, "calls", []string{lines[0], lines[2], lines[3]}, []string{
		`1 buy {"item":"tea","password":[redacted]}`, `2 buy {"item":"moon"}`, "2 failed: not for sale",
	})
	logs, _ := filepath.Glob(folderIn(data).log("*"))
	first, _ := firstRecord(logs[0])
	equal(t, "pid", first.Process.PID, cmd.Process.Pid)
	if text, _ := os.ReadFile(logs[0]); strings.Contains(string(text), "hunter2") || strings.Contains(string(text), "receipt") {
		t.Errorf("a secret or a result is on disk:\n%s", text)
	}
}

// Package mcpproxy records what a client asks of a stdio MCP server.
//
// Wrap stands between the two and appends to a log of its own in the data folder.
// It never talks to the daemon, which reads those logs as it reads any transcript.
// The client and the server never wait for the log. Observe does the same for a
// server that runs in this process.
package mcpproxy

import (
	"path/filepath"
	"strings"

	"whowaits/internal/agent"
)

// Name names the source. Its sessions carry their clients' own names.
const Name = "mcp"

const logSuffix = ".jsonl"

// folder holds a log for each wrapper, named after its session's id.
type folder string

func folderIn(data string) folder { return folder(filepath.Join(data, Name)) }

func (f folder) log(id string) string { return filepath.Join(string(f), id+logSuffix) }

// running holds a marker file for each wrapper that is a live session in its own right.
func (f folder) running() string { return filepath.Join(string(f), "running") }

func (f folder) marker(id string) string { return filepath.Join(f.running(), id+markerSuffix) }

// New describes the wrappers that record in env's data folder.
func New(env agent.Env) agent.Agent {
	dir := folderIn(env.Data)
	return agent.Agent{
		Name: Name, Label: "MCP clients", Home: string(dir), ParserVersion: 2,
		Logs: []agent.Log{{
			Root:      string(dir),
			Match:     func(rel string) bool { return strings.HasSuffix(rel, logSuffix) },
			Identify:  func(path, _ string) string { return strings.TrimSuffix(filepath.Base(path), logSuffix) },
			NewParser: func(string, string) agent.Parser { return &parser{} },
		}},
		Feeds: []agent.Feed{newFeed(dir)},
	}
}

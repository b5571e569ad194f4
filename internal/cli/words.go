package cli

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/agent/all"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

// duration writes d in its two largest units, such as "50m 12s".
func duration(d time.Duration) string {
	s := int(max(d, 0).Seconds())
	switch {
	case d > 0 && s == 0:
		return "<1s"
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm %ds", s/60, s%60)
	case s < 86400:
		return fmt.Sprintf("%dh %dm", s/3600, s%3600/60)
	default:
		return fmt.Sprintf("%dd %dh", s/86400, s%86400/3600)
	}
}

func moment(seconds float64) time.Time { return time.UnixMilli(int64(seconds*1000 + 0.5)) }

// shortID returns the end of an id. Its start will not do: Codex's is the time.
func shortID(id string) string {
	runes := []rune(id)
	return string(runes[max(len(runes)-8, 0):])
}

// usableID returns an id that commands take. They find a subagent only by the whole of it.
func usableID(s *wire.Session) string {
	if s.ParentID != nil {
		return s.ID
	}
	return shortID(s.ID)
}

// projectLabel names where a session works, such as "shop · main".
func projectLabel(directory, branch string) string {
	if directory != "" {
		directory = path.Base(strings.ReplaceAll(directory, `\`, "/"))
	}
	return client.JoinKnown(" · ", directory, branch)
}

func sessionProject(s *wire.Session) string {
	return projectLabel(cmp.Or(client.OrEmpty(s.Project), client.OrEmpty(s.Directory)), client.OrEmpty(s.Branch))
}

// projectQuery returns the value of --project for the API. One that begins with . or .. is made a full path.
func projectQuery(value string) (string, error) {
	if first, _, _ := strings.Cut(filepath.ToSlash(value), "/"); first == "." || first == ".." {
		return filepath.Abs(value)
	}
	return value, nil
}

// clientLabel shortens an agent's name as an MCP client, and leaves any other.
func clientLabel(client string) string {
	if name := all.Known().OfMCPClient(client).Name; name != "" && name != client {
		return name + " (MCP)"
	}
	return client
}

func exampleAgent() string { return all.Known()[0].Name }

func clientUsage() string { return "only the agent with this `NAME`, such as " + exampleAgent() }

const untitled = "(no prompt yet)"

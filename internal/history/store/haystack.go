package store

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"whowaits/internal/agent/all"
	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

var knownAgents = sync.OnceValue(all.Known)

// haystack returns the folded text in which a list's Query is looked for. Its folders end
// in a slash, so that "shop/" finds shop and not shopping.
func haystack(s *session.Session) string {
	directory, project := asFolder(s.Directory), asFolder(s.Project)
	text := s.DisplayTitle() + "\n" + directory + "\n" + clientNames(s.Client) + "\n" + s.Workspace
	if !strings.HasPrefix(directory, project) {
		text += "\n" + project
	}
	return search.Fold(text)
}

func asFolder(path string) string {
	switch {
	case path == "":
		return ""
	case strings.Contains(path, `\`) && path[0] != '/': // of Windows
		return strings.TrimRight(path, `\`) + `\`
	default:
		return strings.TrimRight(path, "/") + "/"
	}
}

// clientNames returns a client's own name, and the one that the dashboard shows.
func clientNames(client string) string {
	for _, a := range knownAgents() {
		if a.Name == client {
			return client + "\n" + a.Label
		}
	}
	if a := knownAgents().OfMCPClient(client); a.Name != "" {
		return client + "\n" + a.Label + " (MCP)"
	}
	return client
}

// fillHaystacks gives a haystack to the sessions whose own a migration has emptied, since SQL cannot fold.
func (t *tx) fillHaystacks() {
	const atOnce = 1000
	for t.err == nil {
		some, err := t.sessions(` WHERE haystack = '' LIMIT ?`, atOnce)
		t.fail(err)
		for i := range some {
			t.exec(`UPDATE sessions SET haystack = ? WHERE id = ?`, haystack(&some[i]), some[i].ID)
		}
		if len(some) < atOnce {
			return
		}
	}
}

// needle is a list's Query, as it is looked for in haystacks. The zero value matches all.
type needle struct {
	text string
	// If text begins with ~, it also stands for a path: here on this machine, and
	// elsewhere on the others, whose homes we do not know.
	machine, here, elsewhere string
}

func (f *ListFilter) needle() needle {
	n := needle{text: search.Fold(strings.TrimSpace(session.Clean(f.Query)))}
	below, found := strings.CutPrefix(n.text, "~")
	if home, err := os.UserHomeDir(); err == nil && found && (below == "" || os.IsPathSeparator(below[0])) {
		below = cmp.Or(below, "/")
		n.machine, n.here, n.elsewhere = f.asker, search.Fold(strings.TrimRight(home, slash))+filepath.FromSlash(below), below
	}
	return n
}

// common returns a text that every haystack which matches has.
func (n needle) common() string {
	if n.here == "" {
		return n.text
	}
	return strings.Trim(filepath.Base(n.elsewhere), `/\`)
}

func (n needle) narrow(c conditions) conditions {
	switch {
	case n.text == "":
		return c
	case n.here == "":
		return c.and(`instr(haystack, ?) > 0`, n.text)
	default:
		return c.and(`(instr(haystack, ?) > 0 OR instr(haystack, ?) > 0 OR instr(haystack, ?) > 0 AND machine <> ?)`, n.text, n.here, n.elsewhere, n.machine)
	}
}

func (n needle) matches(haystack, machine string) bool {
	return strings.Contains(haystack, n.text) ||
		n.here != "" && (strings.Contains(haystack, n.here) || machine != n.machine && strings.Contains(haystack, n.elsewhere))
}

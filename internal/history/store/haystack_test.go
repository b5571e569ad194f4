package store

import (
	"path/filepath"
	"slices"
	"testing"

	"whowaits/internal/session"
)

func TestTheFilterFindsWhatAListShows(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	location := newLocation(t)
	r, other := newRigAt(t, location, session.Machine{ID: "1"}), newRigAt(t, location, session.Machine{ID: "2"})
	r.ingest(
		described("composed", session.Details{Title: "Le caf\u00e9", Client: "codex", Directory: filepath.Join(home, "code", "till")}),
		described("decomposed", session.Details{Title: "CAFE\u0301 at 21%", Client: "gemini", Directory: "/srv/code/till"}),
		described("plain", session.Details{Title: "A cafe in ~/.bashrc", Client: "claude", Directory: "/src/tiller"}),
		described("called", session.Details{Title: "Größe", Client: "codex-mcp-client", Directory: `C:\Bücher`}))
	other.ingest(described("theirs", session.Details{Title: "Theirs", Client: "qwen", Directory: "/Users/ann/code/till/api"}))
	connected := map[string]bool{"composed": true, "decomposed": true, "plain": true, "called": true, "theirs": true}
	cafes := []string{"composed", "decomposed", "plain"}
	for query, want := range map[string][]string{
		"cafe": cafes, "caf\u00e9": cafes, "cafe\u0301": cafes, "ＣＡＦÉ": cafes, "GROSSE": {"called"}, "%": {"decomposed"}, "_ _": nil,
		"Claude Code": {"plain"}, "gemini cli": {"decomposed"}, "Codex (MCP)": {"called"}, "codex-mcp": {"called"},
		"till/": {"composed", "decomposed", "theirs"}, "/srv/code/till/": {"decomposed"}, `c:\bucher\`: {"called"},
		"~/code/till/": {"composed", "theirs"}, "~/.bashrc": {"plain"}, "~": {"composed", "plain", "theirs"},
	} {
		equal(t, query, r.listed(ListFilter{Query: query}), want)
		page, err := r.List(t.Context(), ListFilter{Limit: 1, Query: query, Connected: connected})
		must(t, err)
		var running []string
		for i := range page.Connected {
			running = append(running, page.Connected[i].ID)
		}
		slices.Sort(running)
		equal(t, query+", while they run", []any{running, page.Total}, []any{want, 0})
	}
	equal(t, "by project", r.listed(ListFilter{Project: `C:\Bücher`}), []string{"called"})
}

func described(id string, details session.Details) Update {
	b := turn(id, 1000)
	b.Details = details
	return Update{SessionID: id, Batch: b}
}

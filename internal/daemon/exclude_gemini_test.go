package daemon

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestAnOlderGeminiFolder(t *testing.T) {
	t.Parallel()
	const id = "00000001-0000-4000-8000-000000000001"
	recorded := os.DirFS(filepath.Join(agenttest.Captures(), "../cases/gemini-hashed-folder/home"))
	r := newRig(t)
	must(t, os.CopyFS(r.Dir, recorded))
	equal(t, "its directory", r.start().do("GET", "/api/agents/"+id, "").field("directory"), "/home/dev/orchard")

	r = newRig(t)
	must(t, os.CopyFS(r.Dir, recorded))
	must(t, os.Remove(r.Path(".gemini/projects.json")))
	r.vars["WHOWAITS_EXCLUDE"] = "/home/dev/orchard"
	equal(t, "what is stored", r.start().stored(id), "")
	kept, err := filepath.Glob(r.Path(".local/share/whowaits/originals/*/*"))
	must(t, err)
	equal(t, "originals", len(kept), 0)
}

func TestAnExclusionRevealsWhereStoredSessionsRan(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const at = "2026-03-01T12:00:00Z"
	write := func(id, directory string) string {
		name := fmt.Sprintf(".gemini/tmp/%x/chats/session-%s.json", sha256.Sum256([]byte(directory)), id)
		r.Write(name, agenttest.Line(object{"sessionId": id, "messages": []object{
			{"id": "a", "type": "user", "content": "zebra", "timestamp": at},
			{"id": "b", "type": "gemini", "content": "Yes", "timestamp": at, "tokens": object{"input": 10}},
		}}))
		return name
	}
	const all = "here gone beside"
	write("here", "/src/client")
	write("beside", "/src/clients")
	gone := write("gone", "/src/client")
	equal(t, "at first", r.start().stored(all), all)
	must(t, os.Remove(r.Path(gone)))

	r.vars["WHOWAITS_EXCLUDE"] = "/src/client"
	equal(t, "excluded", r.start().stored(all), "beside")
	delete(r.vars, "WHOWAITS_EXCLUDE")
	equal(t, "lifted", r.start().stored(all), all)
	equal(t, "the directory", r.do("GET", "/api/agents/gone", "").field("directory"), "/src/client")
	equal(t, "the project's tokens", r.do("GET", "/api/stats?from=2026-03-01&to=2026-03-02&project=/src/client", "").field("total.tokens.input"), "20")
}

//go:build unix

package daemon

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestMCPCallsInAnExcludedFolderAreNotStored(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	here, err := os.Getwd()
	must(t, err)
	c := r.startMCP("some-editor")
	c.send(`{"id":1,"method":"tools/call","params":{"name":"zebra"}}`)
	c.send(`{"id":1,"result":{}}`)
	c.close()
	r.vars["WHOWAITS_EXCLUDE"] = here
	equal(t, "excluded", r.start().history(""), "[[],[],[],0]")
	r.neverStoredZebra()
	delete(r.vars, "WHOWAITS_EXCLUDE")
	equal(t, "lifted", r.start().do("GET", "/api/agents", "").field("sessions.#.calls"), "[1]")
}

func TestAnMCPSessionKeepsItsClientWhenItsLogIsTouched(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	c := r.startMCP("some-editor")
	c.send(`{"id":1,"method":"tools/call","params":{"name":"find"}}`)
	c.close()
	r.start()
	logs, err := filepath.Glob(r.Path(".local/share/whowaits/mcp/*.jsonl"))
	must(t, err)
	earlier := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(logs[0], earlier, earlier))
	equal(t, "the client", r.start().do("GET", "/api/agents", "").field("sessions.#.client"), `["some-editor"]`)
}

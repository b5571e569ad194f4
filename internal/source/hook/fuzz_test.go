package hook_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"whowaits/internal/agent/claude"
)

// Whatever a process file holds, it is read without a crash and the next event is recorded.
func FuzzProcessFile(f *testing.F) {
	f.Add(`{"steps":2,"threads":[null,{"says":{"SessionID":"s"}}],"trail":[{"offers":[{"id":"../a"}]}]}`)
	f.Add(`{"steps":-1`)
	f.Fuzz(func(t *testing.T, content string) {
		r := newRig(t, claude.New)
		path := filepath.Join(r.Data, "hooks", r.Agent.Name, strconv.Itoa(r.Process.PID)+".json")
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
		r.changes()
		must(t, r.Record(t.Context(), payload("PermissionRequest", bash("ls")), r.now))
		r.changes()
		if len(r.last) == 0 {
			t.Error("the event is lost")
		}
	})
}

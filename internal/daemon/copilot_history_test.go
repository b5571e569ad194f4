package daemon

import (
	"os"
	"strings"
	"testing"
)

func TestACopilotTranscriptIsPutBackAmongOthersOfItsName(t *testing.T) {
	const (
		id, child = "8daee2be-682e-45e6-b40a-54435b9f4fc2", "8ce3ca21-3043-4ea3-8c7c-4c7a6716fc2d"
		folder    = ".copilot/session-state/" + id
	)
	r := newRig(t)
	must(t, os.CopyFS(r.Dir, os.DirFS("../agent/copilot/testdata/captured")))
	content, err := os.ReadFile(r.Path(folder + "/events.jsonl"))
	must(t, err)
	r.start()
	r.transcriptIs(id, "present", "")
	for _, format := range []string{"json", "markdown", "html"} {
		exported := r.exported(id, format)
		if !strings.Contains(exported, "Child task") || strings.Contains(exported, "vendor text") || strings.Contains(exported, "transcriptPath") {
			t.Errorf("the export as %s lacks the conversation, or has the system prompt or a hook's payload:\n%s", format, exported)
		}
	}

	r.remove(folder)
	r.transcriptIs(id, "restorable", "is gone")
	equal(t, "what is put back for the subagent", r.putBack(child), map[string]string{folder + "/events.jsonl": string(content)})
	r.start()
	r.transcriptIs(id, "present", "")
	equal(t, "prompts", r.api().Session(id).Prompts, 5)

	r.remove(folder)
	r.start()
	r.Write(folder+"/events.jsonl", `{"type":"user.message","data":{"content":"More"},"id":"x","timestamp":"2026-12-29T15:00:00Z"}`+"\n")
	r.start()
	r.transcriptIs(id, "lost", "has lost its start")
	equal(t, "prompts, with one in a file that has no start", r.api().Session(id).Prompts, 6)
}

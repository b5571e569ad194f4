package daemon

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestARewrittenTranscriptIsPutBackWithItsManifest(t *testing.T) {
	const sessions, id, bare = ".cline/data/sessions/", "1798553734129_nkwt2", "1798553551676_g5kpm"
	const messages, manifest = sessions + id + "/" + id + ".messages.json", sessions + id + "/" + id + ".json"
	r := newRig(t)
	must(t, os.CopyFS(r.Path(sessions), os.DirFS("../agent/cline/testdata/captured")))
	r.remove(sessions + bare + "/" + bare + ".json")
	r.start()
	r.transcriptIs(id, "present", "")
	r.transcriptIs(bare, "present", "")
	r.transcriptIs(id+"__agent_1798553846695_36oz2l", "present", "")
	before := r.api().Messages(id).Messages

	r.Write(messages, `{"messages":[{"role":"user","content":"Hello"}]}`)
	r.transcriptIs(id, "partial", "has 1 of the")
	r.remove(".cline")
	r.transcriptIs(bare, "lost", "no copy of "+bare+".json")
	r.transcriptIs(id, "restorable", "is gone")
	files := r.putBack(id)
	equal(t, "files", len(files), 3)
	equal(t, "the messages", files[messages], r.original(id))
	equal(t, "the manifest", gjson.Get(files[manifest], "[status,cwd,metadata.title]").Raw, `["completed","/home/dev/src/shop","Think about tax rounding [hang]"]`)
	equal(t, "where it leads", gjson.Get(files[manifest], "messages_path").Str, r.Path(messages))
	equal(t, "a system prompt is exported", strings.Contains(files[messages]+files[manifest], "vendor text"), false)
	r.transcriptIs(id, "present", "")
	equal(t, "messages, with the one that was added", len(r.api().Messages(id).Messages), len(before)+1)
}

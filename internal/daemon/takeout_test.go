package daemon

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/originals"
	"whowaits/internal/server/wire"
)

func (r *rig) exported(id, format string) string {
	r.T.Helper()
	response := r.open("GET", "/api/agents/"+id+"/export?format="+format, "")
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(r.T, err)
	return string(content)
}

func (r *rig) original(id string) string { return r.exported(id, "original") }

// transcriptIs checks the state of a session's transcript, and a part of the reason.
func (r *rig) transcriptIs(id, state, reason string) {
	r.T.Helper()
	if got := r.api().Transcript(id); got.State != state || !strings.Contains(got.Reason, reason) {
		r.T.Fatalf("the transcript of %s: got %+v, want %s for %q", id, got, state, reason)
	}
}

// putBack returns the content of each file that it put back.
func (r *rig) putBack(id string) map[string]string {
	r.T.Helper()
	files := map[string]string{}
	for _, path := range decode[wire.PutBack](r.T, r.do("POST", "/api/agents/"+id+"/put-back", "")).Files {
		content, err := os.ReadFile(path)
		must(r.T, err)
		files[filepath.ToSlash(strings.TrimPrefix(path, r.Dir)[1:])] = string(content)
	}
	return files
}

func (r *rig) remove(name string) { must(r.T, os.RemoveAll(r.Path(name))) }

func TestOriginalsAreExportedAndPutBack(t *testing.T) {
	r := newRig(t)
	const folder = ".claude/projects/-src-shop/a/"
	c := &agenttest.Claude{ID: "a", Clock: agenttest.LongAgo()}
	files := map[string]string{
		c.File(): c.Turn("One") + "\r\nnot JSON \xff\n" + c.Bash("t", "make") +
			c.Result("t", "<persisted-output>\nFull output saved to: /x/tool-results/t.txt\n", false) + `{"torn`,
		folder + "tool-results/t.txt":          "all of it",
		folder + "subagents/agent-child.jsonl": c.Turn("Look around"),
	}
	for name, content := range files {
		r.Write(name, content)
	}
	r.start()
	r.transcriptIs("a", "present", "")
	equal(t, "with nothing missing", r.putBack("a"), map[string]string{})
	before := r.api().Messages("a").Messages
	r.remove(".claude")

	equal(t, "the original", r.original("a"), files[c.File()])
	packed := r.exported("a", "zip")
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	must(t, err)
	unpacked := map[string]string{}
	for _, f := range archive.File {
		entry, err := f.Open()
		must(t, err)
		content, err := io.ReadAll(entry)
		must(t, err)
		unpacked[".claude/projects/"+f.Name] = string(content)
	}
	equal(t, "the zip", unpacked, files)

	reader := r.pair("read_only")
	for _, format := range []string{"original", "zip"} {
		path := "/api/agents/a/export?format=" + format
		equal(t, "redacting", r.do("GET", path+"&redact=true", "").refusal(), "400 cannot_redact")
		equal(t, "a reader", r.do("GET", path, "", "Authorization", reader).refusal(), "403 read_only")
	}
	r.transcriptIs("child", "restorable", "is gone")
	equal(t, "resuming", r.do("GET", "/api/agents/a/resume", "").refusal(), "409 not_resumable")
	equal(t, "what is put back", r.putBack("a"), files)
	r.start()
	equal(t, "the messages", r.api().Messages("a").Messages, before)
	equal(t, "missing", r.api().Session("a").SourceMissing, false)
}

func TestARecreatedTranscriptIsLeftAlone(t *testing.T) {
	r := newRig(t)
	c := &agenttest.Claude{ID: "a", Clock: agenttest.LongAgo()}
	first, mark, later := c.Turn("One"), c.Record("last-prompt", nil), c.Turn("Two")
	r.Write(c.File(), first)
	r.start()
	r.Write(c.File(), mark)
	r.transcriptIs("a", "lost", "none of the conversation")
	equal(t, "putting back", r.do("POST", "/api/agents/a/put-back", "").refusal(), "409 not_resumable")
	r.Append(c.File(), later)
	r.transcriptIs("a", "partial", "2 of the 4")
	equal(t, "a note", strings.Contains(r.api().Resume("a").Note, "only part"), true)
	equal(t, "what is put back", r.putBack("a"), map[string]string{})
	equal(t, "the original", r.original("a"), first+mark+later)

	r.remove(c.File())
	equal(t, "once it is out of the way", r.putBack("a"), map[string]string{c.File(): first + mark + later})
	r.start()
	r.transcriptIs("a", "present", "")
	equal(t, "prompts", r.api().Session("a").Prompts, 2)
	equal(t, "the original afterwards", r.original("a"), first+mark+later)
}

func TestACodexForkNeedsItsParentsFile(t *testing.T) {
	r := newRig(t)
	parent, fork := &agenttest.Codex{ID: "parent", Clock: agenttest.LongAgo()}, &agenttest.Codex{ID: "fork", Clock: agenttest.LongAgo()}
	rollout := parent.Meta(nil) + parent.Turn("One")
	packer, err := zstd.NewWriter(nil)
	must(t, err)
	r.Write(parent.File()+".zst", string(packer.EncodeAll([]byte(rollout), nil)))
	r.Write(fork.File(), fork.Meta(object{"forked_from_id": "parent", "history_base": object{"thread_id": "parent", "end_byte_offset": len(rollout)}}), fork.Turn("Two"))
	r.start()
	r.transcriptIs("fork", "present", "")

	r.remove(parent.File() + ".zst")
	r.transcriptIs("fork", "restorable", "an earlier transcript")
	equal(t, "what is put back", r.putBack("fork"), map[string]string{parent.File(): rollout})

	r.stop()
	r.remove(parent.File())
	r.Write(".codex/archived_sessions/"+filepath.Base(parent.File()), rollout)
	r.start().transcriptIs("fork", "present", "")
	equal(t, "deleting the parent", r.do("DELETE", "/api/agents/parent", "").Status/100, 2)
	r.transcriptIs("fork", "present", "")
	r.remove(".codex/archived_sessions")
	r.transcriptIs("fork", "lost", "no copy")
}

func TestPuttingBackStaysInTheAgentsFolder(t *testing.T) {
	r := newRig(t)
	outside, data := t.TempDir(), t.TempDir()
	r.vars["WHOWAITS_DATA"] = data
	for id, name := range map[string]string{"root": "shop/root.jsonl", "up": "../up.jsonl", "other": "shop/else.jsonl", "link": "linked/link.jsonl"} {
		kept, err := originals.In(data).Session(id)
		must(t, err)
		c := &agenttest.Claude{ID: id, Clock: agenttest.LongAgo()}
		must(t, kept.Begin(originals.Header{Kind: originals.Lines, Agent: "claude", Root: outside, Name: name}).AppendLines([]byte(c.Turn("Hello "+id))))
	}
	must(t, os.MkdirAll(r.Path(".claude/projects"), 0o700))
	must(t, os.Symlink(outside, r.Path(".claude/projects/linked")))
	r.start()

	equal(t, "another root", r.putBack("root")[".claude/projects/shop/root.jsonl"], r.original("root"))
	for id, want := range map[string]string{"up": "409 not_resumable", "other": "409 not_resumable", "link": "409 put_back_failed"} {
		equal(t, id, r.do("POST", "/api/agents/"+id+"/put-back", "").refusal(), want)
	}
	left, err := os.ReadDir(outside)
	must(t, err)
	equal(t, "files outside", len(left), 0)
}

//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestExportCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check(t, os.CopyFS(filepath.Join(w.home, ".claude"), os.DirFS(filepath.Join(root, "testdata", "captures", "claude", ".claude"))))
	w.serve()

	mentions(t, w.cli("export", recordedID[:8]), "> Mock reply to: Describe the invoice model")
	for name, want := range map[string]string{"a.HTML": "<!doctype html>", "a.json": `"redacted":true`, "a.txt": "**Redacted:**"} {
		w.cli("export", recordedID, "--redact", "-o", filepath.Join(w.home, name))
		mentions(t, w.read(name), want, "Describe the invoice model")
	}

	const transcript = "{\"type\":\"user\",\"message\":{\"content\":\"Odd \u009b2J\"}}\n\x1b]2;title\a\n"
	w.write(".claude/projects/shop/odd.jsonl", transcript)
	eventually(t, func() string {
		return difference("the original", transcript, w.run(binary, "export", "odd", "--format", "original", "--data", w.data).stdout)
	})
	w.openTerminal("sh", "-c", `"$@"; cat`, "sh", binary, "export", "odd", "--format", "original", "--data", w.data).awaitText(`Odd \u009b2J"}}` + "\n" + `\u001b]2;title\u0007`)
	mentions(t, w.run(binary, "export", "odd", "--redact", "-o", "odd.zip", "--data", w.data).stderr, "cannot be redacted")
}

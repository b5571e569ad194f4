//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"whowaits/e2e/harness"
)

// scriptPatience bounds a whole script. Each of its checks has a limit of its own.
const scriptPatience = 8 * time.Minute

// runSDK runs a script of sdk/ against d, and returns its report. Every check has to pass.
func (in installed) runSDK(d daemon, script string, env ...string) string {
	in.t.Helper()
	ctx, cancel := context.WithTimeout(in.t.Context(), scriptPatience)
	defer cancel()
	cmd := in.command(ctx, needAgent(in.t, "node"), filepath.Join(root, "e2e", "sdk", script))
	cmd.Env = slices.Concat(in.env, env, []string{"BASE_URL=" + d.URL, "TOKEN=" + harness.Token, "WORKSPACE=" + in.project})
	report, err := cmd.CombinedOutput()
	in.t.Logf("%s printed:\n%s", script, report)
	if err != nil {
		in.t.Fatalf("%s: %v", script, err)
	}
	return string(report)
}

func TestSDKConformance(t *testing.T) {
	t.Parallel()
	q := installForHosting(t, qwen)
	mentions(t, q.runSDK(q.host("--agent", "qwen"), "conformance.mjs", "STRICT=1"), "\n28 passed, 0 failed")
}

func TestSDKContract(t *testing.T) {
	t.Parallel()
	q := installForHosting(t, qwen)
	claude.configure(q)

	untrusted := filepath.Join(q.dir, "download")
	check(t, os.Mkdir(untrusted, 0o700))
	q.write(".config/whowaits/config.toml", fmt.Sprintf("[[workspaces]]\npath = %q\ntrusted = false\n", untrusted))
	elsewhere := *q.world
	elsewhere.project = untrusted
	elsewhere.mustRun(needAgent(t, "claude"), "-p", "What is in this folder?")

	limited := q.start("--data", filepath.Join(q.dir, "limited"), "--workspace", q.project, "--agent", "qwen",
		"--prompt-deadline", "2s", "--event-ring", "4", "--max-sessions", "1")
	q.runSDK(q.host("--agent", "qwen"), "contract.mjs",
		"MODEL_URL="+q.model.url, "FORKING_AGENT=claude", "UNTRUSTED="+untrusted, "LIMITED_URL="+limited.URL)
}

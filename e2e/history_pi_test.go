//go:build e2e && more

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPiRemembersASessionThatWasPutBack(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"", "PI_CODING_AGENT_SESSION_DIR"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			const first, second = "Describe the cart", "And the invoice"
			in := install(t, pi)
			folder := filepath.Join(in.home, ".pi", "agent", "sessions")
			if variable != "" {
				folder, in.env = filepath.Join(in.home, "kept"), append(in.env, variable+"=~/kept")
			}
			in.mustRun(in.bin, "-p", first)
			d := in.serve()
			id := d.onlySession()
			check(t, os.RemoveAll(folder))
			d.awaitMissing(id)

			in.env = append(in.env, "PATH="+filepath.Dir(in.bin)+":/usr/bin:/bin")
			in.cli("resume", id, "--put-back") // with no terminal and no prompt, Pi ends at once
			in.mustRun(in.bin, "--session", id, "-p", second)
			equal(t, "what the model was sent before", []string{first}, in.model.sentBefore(second))
			eventually(t, func() string { return difference("prompts", []string{first, second}, d.prompts(id)) })
		})
	}
}

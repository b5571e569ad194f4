//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/session"
)

func TestAnAgentsEditsAgreeWithGit(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		agent agent
		run   string // takes a prompt, and may edit unasked
	}{{claude, "--permission-mode acceptEdits -p"}, {codex, "exec --sandbox danger-full-access"}} {
		t.Run(tc.agent.name, func(t *testing.T) {
			t.Parallel()
			in := install(t, tc.agent)
			const cart = "{\r\n\ta;\r\n\tb;\r\n\tc;\r\n\td;\r\n\texport const vat = 0.2;\r\n\tlast;"
			check(t, os.WriteFile(filepath.Join(in.project, "cart.ts"), []byte(cart), 0o600))
			in.mustRun("git", "add", ".")
			in.mustRun("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add the cart")
			in.mustRun(in.bin, append(strings.Fields(tc.run), "Use the rates [edit]")...)
			d := in.serve()
			id := d.api().Sessions().Sessions[0].ID
			in.mustRun("git", "add", "cart.ts", "rates.ts")
			want := in.mustRun("git", "diff", "--numstat", "HEAD")

			numstat := func(scope session.Scope) (rows string) {
				changes, err := d.Changes(t.Context(), id, scope, "")
				check(t, err)
				for _, f := range changes.Files {
					rows += fmt.Sprintf("%d\t%d\t%s\n", f.Added, f.Removed, f.Path)
				}
				return rows
			}
			equal(t, "what is uncommitted", want, numstat(session.ScopeUncommitted))
			check(t, os.RemoveAll(in.project))
			check(t, os.Mkdir(in.project, 0o700))
			equal(t, "the last turn, with the files gone", want, numstat(session.ScopeTurn))
			mentions(t, in.cli("changes", id), "added", "rates.ts")
			mentions(t, in.cli("changes", id, "cart.ts"), "\n \td;\n-\texport const vat = 0.2;\n", "No newline at end of file")
		})
	}
}

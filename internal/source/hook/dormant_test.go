package hook_test

import (
	"testing"

	"whowaits/internal/agent/claude"
)

func TestTheHooksOfADormantProcessShowNoSession(t *testing.T) {
	r := newRig(t, claude.New)
	r.feed.WithoutDormant(r.Agent.Hooks)
	r.fire("SessionStart", "")
	for file, want := range map[string]int{
		`{"spare":true}`: 0, `{"parkedJobId":"a"}`: 0, `{"status":"idle"}`: 1, `{"spare":true,"pidDomain":"linux:another:"}`: 1,
	} {
		r.pidFile(file)
		all, err := r.feed.Read()
		must(t, err)
		r.equal([]any{file, len(all)}, []any{file, want})
	}
}

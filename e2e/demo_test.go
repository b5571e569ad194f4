//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func TestDemoCanBeAnsweredAfterItsShellHasEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.mustRun("sh", "-c", `"$0" serve --demo --no-open --addr 127.0.0.1:0 >/dev/null 2>&1 &
		until [ "$(ls "$TMPDIR"/*/data/hooks/claude/*.ask | wc -l)" -eq 5 ]; do sleep 0.1; done; sleep 0.2`, binary)
	data := filepath.Join(w.tmp, names(t, w.tmp)[0], "data")
	var view wire.LiveView
	eventually(t, func() string {
		r := w.run(binary, "--json", "--data", data)
		if json.Unmarshal([]byte(r.stdout), &view) != nil || len(view.Sessions) == 0 || view.Sessions[0].Ask == nil || !view.Sessions[0].Ask.Answerable {
			return "no ask to answer: " + r.stdout + r.stderr
		}
		return ""
	})
	w.mustRun(binary, "answer", view.Sessions[0].ID, "allow", "--data", data)
}

func TestDemoTakesRepliesInAwayMode(t *testing.T) {
	t.Parallel()
	d := newWorld(t).start("--demo").indexed()
	id := d.await("an idle session that needs only away mode", func(row wire.Live) bool {
		return row.Title == "Update the changelog" && row.Status == "idle" && strings.Contains(row.WhyNot["reply"], "In away mode")
	}).ID
	away, err := d.SetAway(t.Context(), wire.AwayRequest{On: true})
	check(t, err)
	equal(t, "the obstacle", "", away.Problem)
	for _, text := range []string{"Add the date", "And the version"} {
		d.await("a wait for a reply", func(row wire.Live) bool {
			return row.ID == id && row.Status != "working" && slices.Contains(row.Can, "reply")
		})
		check(t, d.Send(t.Context(), "POST", "/api/agents/"+id+"/reply", []byte(`{"text":"`+text+`"}`), nil))
		eventually(t, func() string {
			return difference("whether the reply is a prompt", true, slices.Contains(d.prompts(id), text))
		})
	}
}

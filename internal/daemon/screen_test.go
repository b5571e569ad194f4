package daemon

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"whowaits/internal/server/wire"
)

func (r paneRig) screen() wire.Screen { return get[wire.Screen](r.rig, "/api/agents/"+r.id+"/screen") }

func (r paneRig) press(screen wire.Screen, keys ...string) string {
	return r.post("keys", wire.KeysRequest{ScreenID: screen.ID, Keys: append([]string{}, keys...)})
}

func TestKeysArePressedOnceAndOnlyOnTheScreenThatWasSeen(t *testing.T) {
	r := newPaneRig(t)
	r.replace("amp")
	r.h.Show(answeredPane, "\x1b[1mTrust <b>this</b>?\x1b[0m\a\r\n> 1. Yes\r\n  2. No\r\n⠋ Waiting (3s)")
	first := r.screen()
	equal(t, "text", first.Text, "Trust <b>this</b>?\n> 1. Yes\n  2. No\n⠋ Waiting (3s)")
	for _, keys := range [][]string{nil, {"C-c"}, {"y"}, {"12"}, {"enter", "enter"}, {"1", "down"}, slices.Repeat([]string{"up"}, 17)} {
		equal(t, strings.Join(keys, " "), r.press(first, keys...), "400 invalid_keys")
	}

	r.h.Show(answeredPane, "Trust <b>this</b>?\n> 1. Yes\n  2. No\n⠙ Waiting (4s)")
	results := make([]string, 3)
	var taps sync.WaitGroup
	for i := range results {
		taps.Go(func() { results[i] = r.press(first, "down", "enter") })
	}
	taps.Wait()
	slices.Sort(results)
	equal(t, "results", results, []string{"200 ", "409 stale_screen", "409 stale_screen"})

	second := r.screen()
	r.h.Show(answeredPane, "Trust <b>this</b>?\n  1. Yes\n> 2. No\n⠙ Waiting (4s)")
	equal(t, "the cursor has moved", r.press(second, "enter"), "409 stale_screen")

	acts := get[wire.ActPage](r.rig, "/api/agents/"+r.id+"/answers")
	equal(t, "the record", wire.List(acts.Answers, func(a wire.Act) string { return a.Decision + ": " + a.Text }), []string{"keys: down enter"})

	third := r.screen()
	reader := r.pair("read_only")
	body := `{"screen_id":"` + third.ID + `","keys":["1"]}`
	equal(t, "a reader's look", r.do("GET", "/api/agents/"+r.id+"/screen", "", "Authorization", reader).refusal(), "403 read_only")
	equal(t, "a reader's key", r.do("POST", "/api/agents/"+r.id+"/keys", body, "Authorization", reader).refusal(), "403 read_only")

	r.h.Release(answeredPane)
	if got := r.press(third, "enter"); !strings.HasPrefix(got, "409") {
		t.Errorf("a key for the shell: %s", got)
	}
	equal(t, "input", r.typed(), []string{"agent.send_keys down enter"})
}

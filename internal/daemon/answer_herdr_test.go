package daemon

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"whowaits/internal/server/wire"
	"whowaits/internal/source/herdr/herdrtest"
)

// paneRig is a daemon that watches Claude Code in one pane of a named Herdr session.
type paneRig struct {
	herdrRig
	h  *herdrtest.Server
	id string
}

const (
	answeredPane  = "w1:p1"
	qualifiedPane = "acme/" + answeredPane
)

func newPaneRig(t *testing.T) paneRig {
	t.Helper()
	r := paneRig{herdrRig: newHerdrRig(t)}
	r.h = r.herdr("acme", answeredPane)
	r.start()
	r.id = r.awaitPane(qualifiedPane, "idle").ID
	return r
}

// show puts a real screen in the pane, with pairs of texts replaced.
func (r paneRig) show(name string, replace ...string) {
	screen, err := os.ReadFile("../source/herdr/testdata/" + name + ".txt")
	must(r.T, err)
	r.h.Show(answeredPane, strings.NewReplacer(replace...).Replace(string(screen)))
}

// block starts a new wait on a screen, and returns its ask.
func (r paneRig) block(name string, after wire.Ask) wire.Ask {
	r.show(name)
	r.h.Set(answeredPane, "working", "blocked")
	return r.nextAsk(after)
}

func (r paneRig) nextAsk(after wire.Ask) wire.Ask {
	r.T.Helper()
	var ask *wire.Ask
	r.eventually("another ask is open", func() bool {
		ask = r.inPane(qualifiedPane).Ask
		return ask != nil && ask.Answerable && ask.ID != after.ID
	})
	return *ask
}

func (r paneRig) post(action string, body any) string {
	text, err := json.Marshal(body)
	must(r.T, err)
	return r.do("POST", "/api/agents/"+r.id+"/"+action, string(text)).refusal()
}

func (r paneRig) answer(ask wire.Ask, decision, option string) string {
	return r.post("answer", wire.AnswerRequest{AskID: ask.ID, Decision: decision, OptionID: option})
}

func (r paneRig) typed() (all []string) {
	for _, in := range r.h.Inputs() {
		all = append(all, in.Method+" "+in.Text+strings.Join(in.Keys, " "))
	}
	return all
}

func TestAHerdrDialogIsAnsweredWithOneKey(t *testing.T) {
	r := newPaneRig(t)
	var ask wire.Ask
	var want []string
	for _, step := range []struct{ screen, decision, option, key string }{
		{"claude-command", "allow", "", "1"},
		{"claude-command", "allow", "2", "2"},
		{"claude-command", "deny", "", "esc"},
		{"claude-question", "allow", "1", "2"},
	} {
		earlier := ask
		ask = r.block(step.screen, earlier)
		if earlier.ID != "" {
			equal(t, "the dialog before", r.answer(earlier, "allow", ""), "409 stale_ask")
		}
		equal(t, "answer", r.answer(ask, step.decision, step.option), "200 ")
		want = append(want, "agent.send_keys "+step.key)
	}
	ask = r.block("claude-question", ask)
	own := wire.AnswerRequest{AskID: ask.ID, Decision: "allow", Answers: map[string]wire.Picks{"0": {"MySQL"}}}
	equal(t, "the user's own words", r.post("answer", own), "400 invalid_answer")
	equal(t, "input", r.typed(), want)
}

func TestAHerdrAskIsSpentOnceByRacingDevices(t *testing.T) {
	r := newPaneRig(t)
	ask := r.block("claude-command", wire.Ask{})
	results := make([]string, 4)
	var taps sync.WaitGroup
	for i := range results {
		taps.Go(func() { results[i] = r.answer(ask, "allow", "") })
	}
	taps.Wait()
	slices.Sort(results)
	equal(t, "results", results, []string{"200 ", "409 stale_ask", "409 stale_ask", "409 stale_ask"})
	equal(t, "input", r.typed(), []string{"agent.send_keys 1"})
}

func TestAHerdrAnswerFitsOnlyTheDialogThatWasSeen(t *testing.T) {
	r := newPaneRig(t)
	first := r.block("claude-command", wire.Ask{})
	r.start()
	equal(t, "the ask after our restart", r.nextAsk(wire.Ask{}), first)

	r.show("claude-command", "touch notes.txt", "make deploy") // with no new stamp
	equal(t, "another command", r.answer(first, "allow", ""), "409 stale_ask")
	second := r.nextAsk(first)
	r.show("claude-command")
	third := r.nextAsk(second)
	equal(t, "the first command again", r.answer(first, "allow", ""), "409 stale_ask")

	r.h.Restart()
	fourth := r.nextAsk(third)
	equal(t, "before Herdr's restart", r.answer(third, "allow", ""), "409 stale_ask")

	r.h.Mute()
	r.h.Set(answeredPane, "working")
	equal(t, "answered in the terminal", r.answer(fourth, "allow", ""), "409 stale_ask")
	equal(t, "input", r.typed(), nil)
}

// replace has another agent take the pane.
func (r *paneRig) replace(agent string) {
	r.h.Release(answeredPane)
	r.h.Launch(answeredPane, agent, "idle")
	r.eventually(agent+" is idle in the pane", func() bool {
		row := r.inPane(qualifiedPane)
		r.id = row.ID
		return row.Client == agent && row.Status == "idle"
	})
}

// showGemini puts a real screen of Gemini CLI in the pane, with pairs of texts replaced.
func (r paneRig) showGemini(name string, replace ...string) {
	r.show("../../../agent/gemini/testdata/screens/"+name, replace...)
}

// react posts a request, and plays the agent: it takes one step after each input that the pane gets.
func (r paneRig) react(action string, body any, steps ...func()) string {
	before, result := len(r.typed()), make(chan string, 1)
	go func() { result <- r.post(action, body) }()
	for i, step := range steps {
		r.eventually("the pane has had input", func() bool { return len(r.typed()) > before+i })
		step()
	}
	return <-result
}

func (r paneRig) reply(text string) string { return r.post("reply", wire.ReplyRequest{Text: text}) }

func TestAHerdrPaneIsRepliedToAndStoppedByItsAgentsKeyboard(t *testing.T) {
	r := newPaneRig(t)
	r.show("claude-command")
	equal(t, "a dialog that Herdr has not noticed", r.reply("yes"), "409 dialog_open")
	r.h.Show(answeredPane, "")
	r.replace("gemini")
	equal(t, "no input on the screen", r.reply("yes"), "409 unknown_screen")
	r.showGemini("long")
	equal(t, "a draft", r.reply("yes"), "409 draft")

	r.showGemini("idle")
	equal(t, "reply", r.react("reply", wire.ReplyRequest{Text: "Ship it\x1b\x03\r\nnow\r"},
		func() { r.showGemini("long", "[Pasted Text: 40 lines]", "Ship it\n   now") },
		func() { r.showGemini("working"); r.h.Set(answeredPane, "working") },
	), "200 ")
	r.awaitPane(qualifiedPane, "working")
	equal(t, "a dialog could open", r.reply("yes"), "409 busy")
	equal(t, "stop", r.react("stop", nil, func() { r.showGemini("idle"); r.h.Set(answeredPane, "idle") }), "204 ")

	opened := r.react("reply", wire.ReplyRequest{Text: "yes"}, func() { r.showGemini("permission") })
	equal(t, "a dialog that opens behind the text", opened, "502 undelivered")
	equal(t, "input", r.typed(), []string{
		"pane.send_text \x1b[200~Ship it\rnow\x1b[201~", "agent.send_keys enter", "agent.send_keys esc", "pane.send_text \x1b[200~yes\x1b[201~",
	})
}

func TestAHerdrReplyToAnUnknownAgentIsOnlyEverAPrompt(t *testing.T) {
	r := newPaneRig(t)
	r.replace("amp")
	equal(t, "reply", r.reply("Ship\tit\x1b[201~\x03\r\nnow\r"), "200 ")

	r.h.Mute()
	r.h.Set(answeredPane, "working")
	equal(t, "a dialog could open", r.reply("yes"), "409 not_replyable")
	r.h.Set(answeredPane, "dreaming")
	equal(t, "an unknown status", r.reply("yes"), "409 not_replyable")
	r.h.Set(answeredPane, "blocked")
	if got := r.reply("yes"); !strings.HasPrefix(got, "409") {
		t.Errorf("a dialog that we have not heard of: %s", got)
	}
	equal(t, "input", r.typed(), []string{"agent.prompt Ship it[201~ now"})
}

func TestGoingToAHerdrPaneFocusesIt(t *testing.T) {
	r := newPaneRig(t)
	r.do("POST", "/api/agents/"+r.id+"/focus", "")
	focused := slices.ContainsFunc(r.h.Traffic(), func(l herdrtest.Line) bool {
		return l.Inbound && strings.Contains(l.Text, `"pane.focus"`) && strings.Contains(l.Text, `"`+answeredPane+`"`)
	})
	equal(t, "focused", focused, true)
}

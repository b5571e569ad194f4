package host

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"whowaits/internal/control/acp"
)

// The first two are in the shapes that claude-agent-acp and codex-acp send, and the last as an MCP server's.
const (
	claudeForm = `"message":"Please answer.","requestedSchema":{"properties":{
		"question_0":{"type":"string","title":"Store","description":"Which store?","oneOf":[{"const":"Redis","title":"Redis"},{"const":"Files","title":"Files"}]},
		"question_0_custom":{"type":"string","title":"Other"},
		"question_1":{"type":"array","title":"Checks","description":"Which checks?","items":{"anyOf":[{"const":"Lint"},{"const":"Lint, then test"},{"const":"Fuzz"}]}},
		"question_1_custom":{"type":"string","title":"Other"}}}`
	codexForm = `"message":"Input is needed.","requestedSchema":{"required":["store"],"properties":{
		"store":{"type":"string","title":"Which store?","description":"Store","_meta":{"codex":{"isOther":true}},"oneOf":[{"const":"Redis"},{"const":"None of the above"}]},
		"store_note":{"type":"string","title":"A note"}}}`
	serverForm = `"message":"Set up the deploy.","requestedSchema":{"required":["zone","count","sure"],"properties":{
		"zone":{"type":"string","enum":["eu","us","ap"],"enumNames":["Near","Far","Far"]},
		"zone_url":{"type":"string","description":"Its address","maxLength":5},
		"count":{"type":"integer","title":"Replicas","minimum":1,"default":2},
		"sure":{"type":"boolean"},
		"extra":{"type":"object"}}}`
)

func formOf(params string) (*Ask, error) {
	return parseForm(acp.Message{Params: []byte(`{"mode":"form",` + params + `}`)})
}

func TestAFormsFieldsAreQuestions(t *testing.T) {
	for params, want := range map[string]string{
		claudeForm: "Store: Which store? [Redis|Files]; Checks: Which checks? [Lint|Lint, then test|Fuzz]",
		codexForm:  "Store: Which store? [Redis]",
		serverForm: "zone: Set up the deploy.\nzone [Near|Far|Far (3)]; zone_url: zone_url: Its address [Skip]; Replicas: Replicas [2]; sure: sure [Yes|No]",

		`"message":"Go on?","requestedSchema":{"properties":{}}`: "",
	} {
		ask, err := formOf(params)
		must(t, err)
		var got []string
		for _, q := range ask.Questions {
			var labels []string
			for _, o := range q.Options {
				labels = append(labels, o.Label)
			}
			got = append(got, fmt.Sprintf("%s: %s [%s]", q.Header, q.Text, strings.Join(labels, "|")))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if _, err := formOf(`"requestedSchema":{"required":["a"],"properties":{"a":{"type":"object"}}}`); err == nil {
		t.Error("took a form that nobody could fill")
	}
	if _, err := parseForm(acp.Message{Params: []byte(`{"mode":"url"}`)}); err == nil {
		t.Error("took a mode that was not offered")
	}
}

func TestAnswersFillAFormOrAreRefused(t *testing.T) {
	for _, tc := range []struct{ form, answers, want string }{
		{claudeForm, "Files|Lint, then test, Fuzz", `{"question_0":"Files","question_1":["Lint, then test","Fuzz"]}`},
		{claudeForm, "Neither, sorry|Lint, vet, please", `{"question_0_custom":"Neither, sorry","question_1":["Lint"],"question_1_custom":"vet, please"}`},
		{claudeForm, "Files", `the answer to "Which checks?" is missing`},
		{codexForm, "Redis", `{"store":"Redis"}`},
		{codexForm, "A file", `{"store":"None of the above","store_note":"A file"}`},
		{serverForm, "Far (3)|Skip|2|No", `{"count":2,"sure":false,"zone":"ap"}`},
		{serverForm, "Near|a.b|30|Yes", `{"count":30,"sure":true,"zone":"eu","zone_url":"a.b"}`},
		{serverForm, "Mars|Skip|2|No", "must be one of: Near, Far, Far (3)"},
		{serverForm, "Near|too long|2|No", "must have at most 5 characters"},
		{serverForm, "Near|Skip|3 or so|No", "must be a number"},
		{serverForm, "Near|Skip|1.5|No", "must be a whole number"},
		{serverForm, "Near|Skip|0|No", "must be at least 1"},
	} {
		ask, err := formOf(tc.form)
		must(t, err)
		v := Vote{Answers: map[string]string{}}
		for i, answer := range strings.Split(tc.answers, "|") {
			v.Answers[strconv.Itoa(i)] = answer
		}
		content, err := ask.form.fill(v)
		got := string(encode(content))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, tc.want) {
			t.Errorf("%s gave %s, want %s", tc.answers, got, tc.want)
		}
	}
}

// openAsk waits for the session's first ask.
func (b *bench) openAsk() *Ask {
	b.t.Helper()
	for {
		if state, err := b.Status(b.id); err != nil || len(state.Asks) > 0 {
			must(b.t, err)
			return state.Asks[0]
		}
		b.read()
	}
}

func (b *bench) lastWords() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.findLocked(b.id).recorder.turn.LastWords
}

func TestAFormStaysOpenUntilAnAnswerFits(t *testing.T) {
	b := newBench(t, &ledger{})
	for option, want := range map[string]string{acceptForm: `{"action":"accept","content":{"count":3}}`, declineForm: `{"action":"decline"}`, "": `{"action":"cancel"}`} {
		prompt, ask := b.say("[form]", 0), b.openAsk()
		if _, err := b.Vote(b.id, ask.ID, Vote{OptionID: acceptForm, Answers: map[string]string{"0": "many"}}); err == nil {
			t.Error("a word was taken for a number")
		}
		_, err := b.Vote(b.id, ask.ID, Vote{OptionID: option, Answers: map[string]string{"0": "3"}})
		must(t, err)
		b.terminal(prompt)
		if got := b.lastWords(); !strings.Contains(got, want) {
			t.Errorf("want %s, the agent said %s", want, got)
		}
	}
}

func TestAQuestionThatOutlivesItsTurnIsAnsweredByAPrompt(t *testing.T) {
	b := newBench(t, &ledger{})
	b.terminal(b.say("[aside]", 0))
	_, err := b.Vote(b.id, b.openAsk().ID, Vote{OptionID: acceptForm, Answers: map[string]string{"0": "3"}})
	must(t, err)
	for want := "You said: You asked: How many? count My answer: 3"; b.lastWords() != want; {
		b.read()
	}

	b.terminal(b.say("[aside]", 0))
	b.terminal(b.say("Never mind that", 0))
	if state, _ := b.Status(b.id); len(state.Asks) > 0 {
		t.Error("the question is open after another prompt")
	}
}

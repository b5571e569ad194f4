package pi

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func parseLines(t testing.TB, lines ...string) *session.Batch {
	t.Helper()
	return agenttest.Parse(t, logAt("", 0), "p.jsonl", "p", lines...)
}

func recording(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
	agenttest.Must(t, err)
	return string(content)
}

// outline returns the lines of b's outline that start with any of prefixes.
func outline(b *session.Batch, prefixes ...string) []string {
	return slices.DeleteFunc(agenttest.Outline(b.Messages), func(line string) bool { return !agent.HasPrefix(line, prefixes...) })
}

// chain makes entries, each the child of the one before and a second later.
type chain struct{ count int }

func (c *chain) entry(kind string, fields agenttest.Object) string {
	c.count++
	all := agenttest.Object{
		"type": kind, "id": fmt.Sprint(c.count), "parentId": fmt.Sprint(c.count - 1), "timestamp": fmt.Sprintf("2026-03-01T12:00:%02dZ", c.count),
	}
	maps.Copy(all, fields)
	return agenttest.Line(all)
}

func (c *chain) message(role string, fields agenttest.Object) string {
	fields["role"] = role
	return c.entry("message", agenttest.Object{"message": fields})
}

func (c *chain) user(text string) string { return c.message("user", agenttest.Object{"content": text}) }

func (c *chain) response(stop string, blocks ...agenttest.Object) string {
	return c.message("assistant", agenttest.Object{"stopReason": stop, "content": blocks})
}

func TestARecordedTree(t *testing.T) {
	b := parseLines(t, recording(t, "tree"))
	agenttest.Equal(t, "outline", outline(b, "prompt", "thinking", "call", "notice", "failed"), []string{
		"prompt: Which VAT applies? [think]", "thinking: The rate depends on the country, so a table fits.",
		"prompt: Use the German rate [edit]",
		"call read: /home/dev/src/shop/cart.ts", "call edit: /home/dev/src/shop/cart.ts", "call write: /home/dev/src/shop/rates.ts",
		"prompt: Try a flat rate", "notice: Conversation rewound", "prompt: Try a table", "notice: Conversation rewound",
		"prompt: /skill:tidy only cart.ts", "notice: Conversation compacted", "notice: The build is green",
		"notice: ! echo no; exit 3\nno\n(exit code 3)",
	})
	// These are the totals of Pi's own /session.
	agenttest.Equal(t, "tokens", agenttest.Tally(b.Messages).Tokens, session.Tokens{Input: 1166, Output: 176, CacheRead: 11000})
	agenttest.Equal(t, "the summaries, around a response", agenttest.Usages(b.Messages)[7:], []string{
		"claude-sonnet-4-5 {108 18 1000 0} of 1108, aside", "claude-sonnet-4-5 {109 19 1000 0} of 1109", "claude-sonnet-4-5 {221 41 2000 0} of 2221, aside",
	})
	agenttest.Equal(t, "details", b.Details, session.Details{Directory: "/home/dev/src/shop", Model: "claude-sonnet-4-5"})
}

func TestAnEditHasItsLinesFromItsResult(t *testing.T) {
	var edits []string
	for _, m := range parseLines(t, recording(t, "tree")).Messages {
		if m.Action != nil && len(m.Action.Edits) > 0 {
			edit := m.Action.Edits[0]
			edits = append(edits, fmt.Sprint(m.Kind, " ", edit.Path, " from ", edit.Hunks[0].New, "\n", edit.Hunks[0].Lines))
		}
	}
	const change = "-export const vat = 0.2;\n+export const vat = rates.DE;\n"
	agenttest.Equal(t, "edits", edits, []string{
		"call /home/dev/src/shop/cart.ts from 0\n" + change,
		"result /home/dev/src/shop/cart.ts from 1\n import { rates } from \"./rates\";\n \n" + change + " \n export const total = (net: number) => net * (1 + vat);\n",
		"call /home/dev/src/shop/rates.ts from 1\n+export const rates = { DE: 0.19, FR: 0.2 };\n",
	})
	agenttest.Equal(t, "a quoted name", applied("--- \"caf\\303\\251.ts\"\n+++ x\n@@ -1 +1 @@\n-a\n+b\n").Edits[0].Path, "café.ts")
}

func TestALongTimeoutIsShownInSeconds(t *testing.T) {
	m := callOf("a", "bash", `{"command":"echo \"timeout\": 1","timeout":1800}`)
	agenttest.Equal(t, "detail", agent.Detail(m.Action, m.Input), "Timeout seconds: 1800\n\necho \"timeout\": 1")
}

func TestRecordedMishaps(t *testing.T) {
	b := parseLines(t, recording(t, "mishaps"))
	agenttest.Equal(t, "turns", strings.Join(outline(b, "start", "end", "failed", "prompt: Leave"), ", "),
		"start, end error, start, end error, start, end rate_limited, start, end rate_limited, "+
			"start, failed: Command aborted, end cancelled, start, prompt: Leave it there, end completed")
}

func TestATurnRunsWhilePiWaitsToRetry(t *testing.T) {
	lines := slices.Collect(strings.Lines(recording(t, "mishaps")))
	edit := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "context_edit") })
	agenttest.Equal(t, "turns", outline(parseLines(t, lines[:edit+1]...), "start", "end"), []string{"start", "end error", "start"})
}

func TestACloneMarksWhatItCopied(t *testing.T) {
	const parent = "01a2cae5-7e60-7701-b8da-ac9e66beb943"
	b := parseLines(t, recording(t, "clone"))
	own := slices.DeleteFunc(b.Messages, func(m session.Message) bool { return m.Origin == parent })
	agenttest.Equal(t, "its own", agenttest.Outline(own), []string{"start", "prompt: And for France?", "reply: Mock reply to: And for France?", "end completed"})
	agenttest.Equal(t, "parent and tokens", []any{b.Details.DeclaredFork, agenttest.Tally(own).Tokens}, []any{parent, session.Tokens{Input: 112, Output: 22, CacheRead: 1000}})
	for header, want := range map[string]string{
		`"branchedFrom":"/s/2025-12-01T10-00-00-000Z_a_b.jsonl"`:    "a_b",
		`"parentSession":"C:\\s\\2025-12-01T10-00-00-000Z_c.jsonl"`: "c",
		`"parentSession":"/src/my_notes.jsonl"`:                     "my_notes",
	} {
		agenttest.Equal(t, header, parseLines(t, `{"type":"session",`+header+`}`).Details.DeclaredFork, want)
	}
}

func TestTheFirstFormatReadsAlikeOncePiHasMigratedIt(t *testing.T) {
	before, after := parseLines(t, recording(t, "format1")), parseLines(t, recording(t, "format1-opened"))
	agenttest.Equal(t, "messages", after.Messages[:len(before.Messages)], before.Messages)
	agenttest.Equal(t, "prompts", outline(after, "prompt", "notice"), []string{"prompt: Explain the checkout flow", "prompt: @/home/dev/src/shop/cart.ts And for gift cards?"})
}

func TestEntriesThatNoRecordingHas(t *testing.T) {
	type object = agenttest.Object
	call := object{"type": "toolCall", "id": "a", "name": "bash", "arguments": object{"command": "ls"}}
	for name, test := range map[string]struct {
		lines func(c *chain) string
		want  string
	}{
		"a call that broke off": {func(c *chain) string { return c.response("aborted", call) }, "notice: Interrupted by the user, end cancelled"},
		"a call under stop":     {func(c *chain) string { return c.response("stop", call) }, "call bash: ls"},
		"deferred":              {func(c *chain) string { return c.response("deferred") }, ""},
		"cut off":               {func(c *chain) string { return c.response("length") }, "notice: The reply was cut off at the model's limit, end completed"},
		"killed, then resumed":  {func(c *chain) string { return c.response("toolUse", call) + c.user("Again") }, "call bash: ls, start, prompt: Again"},
		"woken by an extension": {func(c *chain) string { return c.response("stop") + c.response("stop") }, "end completed, start, end completed"},
		"a lost line":           {func(c *chain) string { c.count++; return c.user("Again") }, "start, prompt: Again"},
		"redacted thinking": {func(c *chain) string {
			return c.response("stop", object{"type": "thinking", "thinking": "x", "redacted": true})
		}, "end completed"},
		"an edit of an older entry": {func(c *chain) string {
			return c.response("error") + c.entry("context_edit", object{"targetId": "1"})
		}, "error: The request failed, end error"},
		"a plan's limit": {func(c *chain) string {
			return c.message("assistant", object{"stopReason": "error", "errorMessage": "You have hit your usage limit. Try again in ~90 min."})
		}, "error: You have hit your usage limit. Try again in ~90 min., end rate_limited for 1h30m0s"},
		"an unseen command": {func(c *chain) string {
			return c.message("bashExecution", object{"command": "top", "cancelled": true, "excludeFromContext": true})
		}, "notice: !! top\n(cancelled)"},
		"the second format's hook": {func(c *chain) string {
			return c.message("hookMessage", object{"content": "Saved", "display": true})
		}, "notice: Saved"},
		"a script's calls": {func(c *chain) string {
			return c.message("toolResult", object{"toolCallId": "s", "content": "Script failed", "nestedCalls": object{"calls": []object{
				{"id": "s/1", "name": "write", "arguments": object{"path": "a.ts", "content": ""}, "status": "ok"},
				{"id": "s/2", "name": "bash", "status": "unfinished"},
			}}})
		}, "result: Script failed, call write: a.ts, result: , call bash, failed: It did not finish"},
	} {
		c := &chain{}
		b := parseLines(t, c.user("Go"), test.lines(c))
		agenttest.Equal(t, name, []any{strings.Join(agenttest.Outline(b.Messages)[2:], ", "), b.Unknown}, []any{test.want, 0})
	}
}

func TestAnEmptyNameClearsTheTitle(t *testing.T) {
	c := &chain{}
	named := c.user("Go") + c.entry("session_info", agenttest.Object{"name": "Rates"})
	cleared := c.entry("session_info", agenttest.Object{"name": ""})
	var atOnce, inTurn session.Record
	atOnce.Apply(parseLines(t, named, cleared), session.Now())
	inTurn.Apply(parseLines(t, named), session.Now())
	before := inTurn.DisplayTitle()
	inTurn.Apply(parseLines(t, cleared), session.Now())
	agenttest.Equal(t, "titles", []string{before, inTurn.DisplayTitle(), atOnce.DisplayTitle()}, []string{"Rates", "Go", "Go"})
}

func TestEachUsageNamesItsModel(t *testing.T) {
	c, usage := &chain{}, agenttest.Object{"input": 1, "output": 2, "cacheRead": 3, "cacheWrite": 4, "cacheWrite1h": 3, "reasoning": 1}
	b := parseLines(t,
		c.message("assistant", agenttest.Object{"model": "auto", "responseModel": "large", "usage": usage}),
		c.entry("usage", agenttest.Object{"kind": "cache_warm", "model": "small", "usage": usage}),
		c.message("toolResult", agenttest.Object{"usage": usage}),
		c.entry("hologram", nil))
	const counts = " {1 2 3 4} of 8, 3 for an hour"
	agenttest.Equal(t, "usage", agenttest.Usages(b.Messages), []string{"large" + counts, "small" + counts + ", aside", counts + ", aside"})
	agenttest.Equal(t, "model and unknown entries", []any{b.Details.Model, b.Unknown}, []any{"large", 1})
}

var recordings = []string{"tree", "clone", "mishaps", "format1", "format1-opened"}

func TestNoRecordingGivesItsSystemPromptOrAnUnknownEntry(t *testing.T) {
	for _, name := range recordings {
		b := parseLines(t, recording(t, name))
		agenttest.CheckSound(t, b.Messages)
		agenttest.Equal(t, name, []any{strings.Contains(agenttest.Line(b), "vendor text"), b.Unknown}, []any{false, 0})
	}
}

func FuzzTranscript(f *testing.F) {
	for _, name := range recordings {
		f.Add(recording(f, name))
	}
	f.Fuzz(func(t *testing.T, transcript string) {
		agenttest.CheckSound(t, parseLines(t, transcript).Messages)
	})
}

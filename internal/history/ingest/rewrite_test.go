package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/session"
)

func TestARecordThatIsShortenedKeepsItsText(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	whole := c.User("quince") + c.Bash("a", "cat recipe") + c.Result("a", "two pounds of damsons", false) + c.Reply("Boil them for an hour")
	r.put(c.File(), whole)
	before := r.messages("s")
	content := strings.NewReplacer("quince", "q", "cat recipe", "cat", "two pounds of damsons", "[pruned]", " for an hour", "").Replace(whole)
	r.put(c.File(), content)
	content += c.Turn("two")
	r.put(c.File(), content)
	content = strings.ReplaceAll(content, `"main"`, `"trunk"`)
	r.put(c.File(), content)
	equal(t, "originals", r.originalsOf("s"), []string{whole, content})
	r.reindex("s")
	for _, r := range []*rig{r, r.rebuilt()} {
		equal(t, "the first turn", r.messages("s")[:len(before)], before)
		equal(t, "the rest", []any{r.texts("s", session.Prompt), r.found("damsons")}, []any{[]string{"quince", "two"}, []string{"s"}})
	}
}

func TestTextThatIsReplacedStaysInItsOriginal(t *testing.T) {
	for name, replacer := range map[string]*strings.Replacer{
		"by a longer one":         strings.NewReplacer("quince", "[a word was removed]"),
		"that is in no message":   strings.NewReplacer("the system prompt", ""),
		"while the project moved": strings.NewReplacer("quince", "damson", "/src/shop", "/src/a"),
	} {
		r, c := newRig(t), newClaude("s")
		whole := c.Record("attachment", object{"text": "the system prompt"}) + c.Turn("quince")
		r.put(c.File(), whole)
		r.put(c.File(), replacer.Replace(whole))
		equal(t, name, []any{r.originalsOf("s"), r.texts("s", session.Prompt)},
			[]any{[]string{whole, replacer.Replace(whole)}, []string{replacer.Replace("quince")}})
	}
}

func TestAMovedProjectsPathsAreNoLostText(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	content := c.Turn("Read /src/shop/cart.ts")
	r.put(c.File(), content)
	content = strings.ReplaceAll(content, "/src/shop", "/src")
	r.put(c.File(), content)
	equal(t, "session", []any{r.originalsOf("s"), r.session("s").Directory}, []any{[]string{content}, "/src"})
}

func TestADocumentThatIsRewrittenAtEachTurnKeepsFewOriginals(t *testing.T) {
	for summary, want := range map[string]int{"The same %.0s": 1, "After turn %s of many": 2} {
		r, g := newRig(t), newGemini("s")
		var messages, prompts []string
		for turn := range 12 {
			prompt := fmt.Sprint(turn)
			messages, prompts = append(messages, g.User(prompt)), append(prompts, prompt)
			reply := g.Reply("Done: " + prompt)
			for _, written := range []string{strings.Replace(reply, `"Done: `+prompt+`"`, `"Done","status":"executing"`, 1), reply} {
				r.put(strings.TrimSuffix(g.File(), "l"), fmt.Sprintf(`{"sessionId":"s","lastUpdated":%q,"summary":%q,"messages":[%s]}`,
					g.At.Format("2006-01-02T15:04:05Z"), fmt.Sprintf(summary, prompt), strings.Join(append(slices.Clone(messages), written), ",")))
			}
			messages = append(messages, reply)
		}
		r.has("s", prompts...)
		equal(t, summary, []any{len(r.originalsOf("s")), r.session("s").Title}, []any{want, strings.TrimSpace(fmt.Sprintf(summary, "11"))})
	}
}

package session

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAnEndingIsTheClosingSentences(t *testing.T) {
	const filler = "I went through every page of the guide and checked each command in it against the program. "
	long := strings.Repeat("- a long item that is one of many\n", 9)
	for reply, want := range map[string]string{
		"":      "",
		"Done.": "Done.",
		"I rewrote the install page.\n\nShall I also update the **FAQ**?":       "Shall I also update the FAQ?",
		filler + filler + "Shall I use e.g. Go 1.26 in `a. B`?":                 filler + "Shall I use e.g. Go 1.26 in `a. B`?",
		"The tests pass now.\n\nDone.":                                          "The tests pass now. Done.",
		"Shall I push it? Let me know.":                                         "Shall I push it?",
		"Which one?\n\n1. SQLite\n2. PostgreSQL":                                "Which one?",
		"Which one?\n\n1. SQLite\n2. PostgreSQL\n\nTell me, and I will go on.":  "Which one?",
		"Two things are open:\n- Is 19% right?\n- Should I round up?":           "Is 19% right? Should I round up?",
		"I changed:\n\n- [cart.ts](src/cart.ts)\n\n- rates.ts":                  "I changed: cart.ts; rates.ts",
		"It works. I changed:\n" + long:                                         "It works. I changed…",
		"Now run:\n```sh\nnpm test\n```":                                        "Now run: `npm test`",
		"It is fixed.\n````md\n```\nWhy is it that this is asked?\n```\n````\n": "It is fixed.",
		"All three pass.\n\n| a | b |\n|---|---|\n| 1 | 2 |":                    "All three pass.",
		"| a | b |\n|---|---|\n| 1 | 2 |":                                       "a, b; 1, 2",
		"## Summary\n\nThe rounding is fixed.\n\n---\n":                         "The rounding is fixed.",
		"# Round at the end":                                                    "Round at the end",
		strings.Repeat("修正しました。", 40) + "続けますか？":                                strings.Repeat("修正しました。", 22) + "続けますか？",
		strings.Repeat("and so on, ", 40) + "shall I?":                          "…so on, " + strings.Repeat("and so on, ", 13) + "shall I?",
	} {
		if got := Ending(reply); got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", reply, got, want)
		}
	}
}

func TestATurnKeepsTheEndOfAReplyAndTheStartOfAnError(t *testing.T) {
	const text = "The request was refused.\n\nSee the status page for more."
	for kind, want := range map[Kind]string{Reply: "See the status page for more.", APIError: "The request was refused."} {
		var turn Turn
		turn.Follow(&Message{Kind: kind, Text: text})
		if turn.LastWords != want {
			t.Errorf("%s: got %q, want %q", kind, turn.LastWords, want)
		}
	}
}

func TestANarrowLineKeepsTheQuestion(t *testing.T) {
	for n, want := range map[int]string{40: "It is done. Shall I update the FAQ?", 30: "Shall I update the FAQ?", 12: "…the FAQ?", 0: "…"} {
		if got := LastSentences("It is done. Shall I update the FAQ?", n); got != want {
			t.Errorf("in %d: got %q, want %q", n, got, want)
		}
	}
}

func FuzzEnding(f *testing.F) {
	f.Add("Run:\n```\na\n\n```\n- b?\n  c\n| d |\n# e\n> f.) G\xff。")
	f.Fuzz(func(t *testing.T, reply string) {
		if got := Ending(reply); utf8.RuneCountInString(got) > endingLength || strings.Contains(got, "\n") {
			t.Errorf("not one short line: %q", got)
		}
	})
}

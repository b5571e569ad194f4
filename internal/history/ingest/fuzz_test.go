package ingest

import (
	"testing"

	"whowaits/internal/session"
)

// FuzzTranscript gives any bytes to the line reader and both parsers. Whatever
// they make of them must be storable, and must not spoil the line that follows.
func FuzzTranscript(f *testing.F) {
	c, x := newClaude("c"), newCodex("x")
	f.Add(c.Turn("go") + c.Bash("a", "ls") + c.Result("a", "out", true))
	f.Add(x.Turn("go") + x.Record("response_item", object{"type": "function_call_output", "output": `{"output":"x"}`}))
	f.Add("\uFEFF{\"type\":\"assistant\",\"message\":{\"id\":\"\\u0000\",\"usage\":{\"input_tokens\":-1e99}}}\r\n[1]\n{")
	f.Fuzz(func(t *testing.T, junk string) {
		r, c, x := newRig(t), newClaude("c"), newCodex("x")
		r.Write(c.File(), junk, "\n", c.User("the last prompt"))
		r.Write(x.File(), x.Meta(nil), junk, "\n", x.Start("the last prompt"))
		r.sync()
		for _, id := range []string{"c", "x"} {
			messages := r.messages(id)
			equal(t, id, messages[len(messages)-1].Text, "the last prompt")
			if tokens := r.session(id).Tokens; tokens.Max(session.Tokens{}) != tokens {
				t.Errorf("%s has negative tokens: %+v", id, tokens)
			}
		}
	})
}

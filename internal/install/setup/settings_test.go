package setup

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"whowaits/internal/agent"
)

var sample = agent.Agent{Name: "claude", Hooks: &agent.Hooks{Events: []string{"PreToolUse", "Stop"}, Timeout: 5}}

// checkRoundTrip holds the promises that apply to any text at all.
func checkRoundTrip(t rapid.TB, text string) {
	t.Helper()
	const command = "/data/bin/whowaits hook claude"
	if _, err := parseSettings(text, sample); err != nil {
		return
	}
	installed, err := addHooks(text, sample, always(command))
	if err != nil || json.Valid([]byte(text)) && !json.Valid([]byte(installed)) {
		t.Fatalf("%q became %q: %v", text, installed, err)
	}
	s, _ := parseSettings(installed, sample)
	if needed := slices.DeleteFunc(s.ours(), func(p hookLocation) bool { return !p.needed }); len(needed) != len(sample.Hooks.Events) {
		t.Fatalf("%q has these hooks: %v", installed, needed)
	}
	if again, err := addHooks(installed, sample, always(command)); err != nil || again != installed {
		t.Fatalf("a second install made %q of %q: %v", again, installed, err)
	}
	bare, _, err := dropHooks(installed, sample)
	if err != nil || hasHooks(bare, sample) || json.Valid([]byte(text)) && !json.Valid([]byte(bare)) {
		t.Fatalf("removing from %q left %q: %v", installed, bare, err)
	}
	if hasHooks(text, sample) {
		return
	}
	if strings.Count(bare, "note") != strings.Count(text, "note") {
		t.Fatalf("%q lost something of %q", bare, text)
	}
	original := file{exists: true, text: text}
	if got := newReceipt(original, installed, sample).restore(file{exists: true, text: bare}); got != original {
		t.Fatalf("restored %q, want %q", got.text, text)
	}
}

func TestInstallThenRemoveOnAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gaps := []string{"", " ", "\n", "\r\n\t", "\n    ", " // note\n", "/* note */", "\n// note\r\n  "}
		strict := rapid.Bool().Draw(t, "strict")
		if strict {
			gaps = gaps[:5]
		}
		gap := func() string { return rapid.SampledFrom(gaps).Draw(t, "gap") }
		some := func(brackets string, all ...string) string {
			chosen := rapid.Permutation(all).Draw(t, "order")[:rapid.IntRange(0, len(all)).Draw(t, "count")]
			for i := range chosen {
				chosen[i] = gap() + chosen[i] + gap()
			}
			if len(chosen) > 0 && !strict && rapid.Bool().Draw(t, "trailing comma") {
				chosen = append(chosen, "")
			}
			return brackets[:1] + strings.Join(chosen, ",") + gap() + brackets[1:]
		}
		groups := func() string {
			hooks := []string{`{"command": "note"}`}
			if rapid.IntRange(0, 5).Draw(t, "ours") == 5 {
				hooks = append(hooks, `{"command": "whowaits hook claude"}`)
			}
			return some("[]", theirs, some("{}", `"hooks":`+some("[]", hooks...), `"matcher": "Edit"`), "null")
		}
		events := some("{}", `"Stop":`+gap()+groups(), `"PreToolUse":`+groups(), `"Other":`+groups())
		checkRoundTrip(t, gap()+some("{}", `"hooks":`+gap()+events, `"note": "é // }"`, `"z": [1.0]`)+gap())
	})
}

func FuzzInstallThenRemove(f *testing.F) {
	for _, layout := range layouts {
		f.Add(layout[0])
		f.Add(strings.ReplaceAll(layout[1], "@", `{"hooks": [{"command": "whowaits hook claude"}]}`))
	}
	f.Fuzz(func(t *testing.T, text string) { checkRoundTrip(t, text) })
}

func always(command string) func(event string) string {
	return func(string) string { return command }
}

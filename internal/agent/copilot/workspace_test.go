package copilot

import (
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestTitles(t *testing.T) {
	for document, want := range map[string]string{
		"client_name: cli\nname: discount rules\nuser_named: true\n": "discount rules",
		"\uFEFFname: first\r\nid: 1\r\n":                             "first",
		"name: 'It''s: a \"table\" #1'\n":                            `It's: a "table" #1`,
		`name: "a\tb \"c\" é"`:                                       "a\tb \"c\" é",
		"name: |-\n  one\n  name: two\nid: 1\n":                      "one name: two",
		"name: a long one\n  that is folded\n":                       "a long one that is folded",
		"name: null\n":                                               "",
		"name: \nid: 1\n":                                            "",
		"client_name: cli\n":                                         "",
	} {
		agenttest.Equal(t, document, yamlString(document, "name"), want)
	}
}

func FuzzWorkspace(f *testing.F) {
	f.Add("cwd: /src\nname: |\n  'a'\n")
	f.Fuzz(func(t *testing.T, content string) {
		if id, _, _ := readWorkspace("session-state/s/workspace.yaml", content); id != "s" {
			t.Errorf("it names session %q", id)
		}
	})
}

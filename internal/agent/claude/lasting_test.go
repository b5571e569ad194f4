package claude

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

func rules(destination, list string) string {
	return `{"type":"addRules","behavior":"allow","destination":"` + destination + `","rules":[` + list + `]}`
}

func TestALastingChoiceSaysAllThatItReturns(t *testing.T) {
	const (
		folder = `{"type":"addDirectories","directories":["/srv"],"destination":"session"}`
		edits  = `{"type":"setMode","mode":"acceptEdits","destination":"session"}`
		ls     = `{"toolName":"Bash","ruleContent":"ls"}`
	)
	test := rules("localSettings", `{"toolName":"Bash","ruleContent":"npm test *"},`+ls)
	read := rules("session", `{"toolName":"Read","ruleContent":"//etc/**"}`)
	tool := rules("userSettings", `{"toolName":"mcp__db__query"}`)
	unknown := strings.Join([]string{
		`{"type":"setMode","mode":"bypassPermissions","destination":"session"}`, `{"type":"removeRules","destination":"session"}`, `7`,
		rules("cliArg", ls), rules("session", ls+`,{"toolName":"New","ruleContent":"x"}`), rules("session", `{"toolName":"Bash","unless":"x"}`),
		rules("session", ""), strings.Replace(rules("session", ls), "allow", "deny", 1),
	}, ",")
	for suggestions, want := range map[string]map[string]string{
		test + "," + folder + "," + edits: {
			"Always allow commands that match “npm test *” and the command “ls”, saved in the project's .claude/settings.local.json": test,
			"For this session, allow access to “/srv” and all edits and file commands (such as rm) in its folders":                   folder + "," + edits,
		},
		read + "," + tool:    {"For this session, allow reading “/etc/**”": read},
		unknown + "," + tool: {"Always allow every use of “mcp__db__query” in every project, saved in your own settings.json": tool},
		unknown:              {},
		rules("session", `{"toolName":"Bash","ruleContent":"ls\u202e"}`):                          {},
		rules("session", `{"toolName":"Bash","ruleContent":"`+strings.Repeat("x", maxLabel)+`"}`): {},
	} {
		o := offer(gjson.Parse(`{"tool_name":"Bash","tool_input":{"command":"ls"},"permission_suggestions":[` + suggestions + `]}`))
		got := map[string]string{}
		for _, choice := range o.Choices {
			reply, err := json.Marshal(o.Reply(session.Answer{Allow: choice.Allows, Choice: choice}))
			updates := gjson.GetBytes(reply, "hookSpecificOutput.decision.updatedPermissions").Raw
			if err != nil || choice.Lasting != (updates != "") {
				t.Errorf("%+v gives %s, %v", choice, reply, err)
			} else if choice.Lasting {
				got[choice.Label] = updates[1 : len(updates)-1]
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", suggestions, diff)
		}
	}
}

package changes

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func outcome(command, input string, result session.Message) string {
	if !RunsTests(command) {
		return "none"
	}
	return TestOutcome(&session.Message{Input: input, Action: &session.Action{Command: command}}, &result)
}

func TestAnExitCodeCountsOnlyIfItIsThatOfTheTests(t *testing.T) {
	const both, onlySuccess, neither, none = "passed,failed", "passed,", ",", "none,none"
	for command, want := range map[string]string{
		"npm test":                              both,
		"cd web && CI=1 npm run test:unit 2>&1": both,
		"(cd a && go test ./... -run 'A|B')":    both,
		"bash -lc 'uv run pytest -q'":           both,
		"go vet ./...; timeout 60 make test\n":  both,
		"yes | python3 -m unittest > log":       both,
		"cat > t.py <<EOF\nit's\nEOF\npytest":   both,
		"npm run build && npm test":             onlySuccess,
		"cargo test && git commit -m x":         onlySuccess,
		"npm test | tail":                       neither,
		"npm test 2>&1 | tail && echo ok":       neither,
		"npm test; echo $?":                     neither,
		"npm test || true":                      neither,
		"true || npm test":                      neither,
		"npm test &":                            neither,
		"pytest a; pytest b":                    neither,
		"echo 'x; npm test'":                    none,
		"echo $(cd a; npm test)":                none,
		"cat > x <<EOF\nnpm test\nEOF":          none,
		"grep pytest setup.py":                  none,
		"pytest --version":                      none,
		"test -f a":                             none,
		"":                                      none,
	} {
		got := outcome(command, "", session.Message{}) + "," + outcome(command, "", session.Message{Failed: true, Text: "Exit code 1"})
		agenttest.Equal(t, command, got, want)
	}
}

func TestTestsThatDidNotEndHaveNoOutcome(t *testing.T) {
	for _, result := range []session.Message{
		{Failed: true, Text: "The user doesn't want to proceed with this tool use."},
		{Failed: true, Text: "This command requires approval"},
		{Failed: true, Text: "Exit code 143\nCommand timed out after 2m 0s"},
		{Failed: true, Text: "Declined"},
		{Failed: true, Text: "[Operation Cancelled] Reason: User denied execution."},
		{Failed: true, Text: "The user rejected permission to use this specific tool call."},
		{Text: "Command running in background with ID: b1."},
		{Text: "Chunk ID: 1\nWall time: 10 seconds\nProcess running with session ID 7\nOutput:\n"},
		{Action: &session.Action{Unconfirmed: true}},
	} {
		agenttest.Equal(t, result.Text, outcome("npm test", "", result), "")
	}
	agenttest.Equal(t, "in the background", outcome("npm test", `{"is_background": true}`, session.Message{}), "")
}

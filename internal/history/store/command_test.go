package store

import (
	"strings"
	"testing"

	"whowaits/internal/session"
)

func TestAnAskIsNamedAsItWouldBeAllowed(t *testing.T) {
	for summary, want := range map[string]string{
		"Bash: npm run migrate":                       "Bash: npm run",
		"Bash: git push; echo done":                   "Bash: git push",
		"Bash: git -C /src/shop push":                 "Bash: git",
		"Bash: cd '/src/my shop' && go test ./...":    "Bash: go test",
		"Bash: CI=1 /usr/bin/python3.12 x.py":         "Bash: python3.12",
		"Bash: ./gradlew test|tail":                   "Bash: ./gradlew test",
		`Bash: git commit -m "cut in the mid…`:        "Bash: git commit",
		`Bash: /bin/bash -lc "cargo build --release"`: "Bash: cargo build",
		"run_shell_command: rm -rf build":             "run_shell_command: rm",
		"mcp__db__query":                              "mcp__db__query",
		"":                                            "",

		"Bash: echo hunter":                          "Bash: echo",
		`Bash: PASS="correct horse" make deploy`:     "Bash: make deploy",
		"Bash: PASS=$(echo hunter two) make":         "Bash",
		"Bash: git https://me:hunter@example.com":    "Bash: git",
		"Bash: https://example.com/hunter":           "Bash",
		"Bash: npm npm_a1b2c3d4e5f6a7b8c9d0e1f2a3b4": "Bash: npm",
		"Bash: sk-a1b2c3d4e5f6a7b8c9d0":              "Bash",
	} {
		tool, command, _ := strings.Cut(summary, ": ")
		equal(t, summary, commandOf(session.Subject{Tool: tool, Command: command}), want)
	}
}

func FuzzACommandKeepsNoArgument(f *testing.F) {
	f.Add(`'a b' "c`)
	f.Add("x; cd y && z")
	f.Fuzz(func(t *testing.T, text string) {
		if got := commandOf(session.Subject{Tool: "Bash", Command: "curl " + text}); got != "Bash: curl" && got != "" {
			t.Fatalf("an argument got into %q", got)
		}
		if got := commandOf(session.Subject{Tool: text}); len(strings.Fields(got)) > 3 || len(got) > 100 {
			t.Fatalf("%q is too long for a name", got)
		}
	})
}

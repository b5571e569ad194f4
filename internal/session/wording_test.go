package session

import "testing"

func TestACallIsWordedForPeople(t *testing.T) {
	for summary, want := range map[string]string{
		"read_file: /src/shop/a/cart.ts":                 "Read file: a/cart.ts",
		"apply_patch: /src/shop/a, /src/shop/b":          "Apply patch: a, b",
		"Bash: cd /src/shop && cat '/src/shop/a b'":      "Bash: cat 'a b'",
		"WebFetch: https://example.com/src/shop/a":       "Web fetch: https://example.com/src/shop/a",
		"mcp__github__create_issue":                      "Create issue (github)",
		"Edit: /src/shop2/a /old/src/shop/a /src/shop/ ": "Edit: /src/shop2/a /old/src/shop/a /src/shop/ ",
		"Edit: /src/shop//etc/passwd /src/shop/~/a":      "Edit: /src/shop//etc/passwd /src/shop/~/a",
		"Which one: a or b?":                             "Which one: a or b?",
	} {
		if got := CallLine(summary, "/src/shop"); got != want {
			t.Errorf("%q: got %q, want %q", summary, got, want)
		}
	}
	for _, c := range [][3]string{{"/etc/a", "/", "/etc/a"}, {"/etc/a", "", "/etc/a"}, {`C:\shop\a\b`, `C:\shop\`, `a\b`}} {
		if got := ShortPaths(c[0], c[1]); got != c[2] {
			t.Errorf("%q under %q: got %q", c[0], c[1], got)
		}
	}
}

func TestAWordedAskKeepsWhatWouldBeAllowed(t *testing.T) {
	const text = "@@\n--- /src/shop/b\n+see /src/shop/a\n see /src/shop/a\n"
	edit := Ask{Kind: Permission, Summary: "write_file: /src/shop/a", Detail: "--- /src/shop/a\n+++ /src/shop/a\n" + text, Action: EditAction(FileEdit{Path: "/src/shop/a"})}
	if got := edit.Worded("/src/shop"); got.Summary != "Write file: a" || got.Detail != "--- a\n+++ a\n"+text {
		t.Errorf("the edit: %q, %q", got.Summary, got.Detail)
	}
	const command = "cd /src/shop && rm -r /src/shop/a"
	run := Ask{Kind: Permission, Summary: "bash: " + command, Detail: "Folder: /src/shop/web\n\n" + command, Action: &Action{Kind: ActionCommand, Command: command}}
	if got := run.Worded("/src/shop"); got.Summary != "Bash: "+command || got.Detail != "Folder: shop/web\n\n"+command {
		t.Errorf("the command: %q, %q", got.Summary, got.Detail)
	}
}

func TestATerminalIsNamedWithoutItsIDs(t *testing.T) {
	for terminal, want := range map[Terminal]string{
		{Kind: Tmux, Target: "a:@0.%0"}: "tmux session a", {Kind: Tmux, Target: "%3"}: "tmux", {Kind: Herdr, Target: "w1:p2@5e0c71aa"}: "Herdr pane w1:p2",
	} {
		if got := terminal.Name(); got != want {
			t.Errorf("%v: got %q, want %q", terminal, got, want)
		}
	}
}

func TestARunningCommandIsWordedAlikeForEveryAgent(t *testing.T) {
	for want, call := range map[string]OpenCall{
		"Run make test": {Summary: "exec_command: cd /src/shop && make test", Action: &Action{Kind: ActionCommand}},
		"Edit: a":       {Summary: "Edit: /src/shop/a", Action: &Action{Kind: ActionEdit}},
	} {
		if got := call.Doing("/src/shop"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

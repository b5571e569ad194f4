package herdr

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"whowaits/internal/agent/all"
	"whowaits/internal/session"
)

var known = layoutsOf(all.Known())

func readAsk(agent, screen string) (session.Ask, bool) {
	return known.readAsk(agent, session.ParseScreen(screen).Lines)
}

// captured returns a screen of Claude Code 2.1 or Codex 0.169, and which of them drew it.
func captured(t testing.TB, name string) (agent, screen string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	agent, _, _ = strings.Cut(name, "-")
	return agent, string(text)
}

func TestRealDialogsAreRead(t *testing.T) {
	const question = "{Which database should we use? %s false [{Postgres A server} {SQLite A file}]}"
	codexChoices := []string{
		"{1 Yes, proceed true false}", "{2 Yes, and don't ask again for commands that start with `touch notes.txt` true true}", "{3 No false false}",
	}
	for name, want := range map[string][]string{
		"claude-command": {
			"Bash command · Run a command · touch notes.txt", "{1 Yes true false}",
			"{2 Yes, and always allow access to /src/shop from this project true true}",
			"{3 Yes, and switch to auto mode · auto mode handles these prompts for you true true}", "{4 No false false}",
		},
		"claude-edit": {
			"Overwrite file · new.txt · Do you want to overwrite new.txt?", "{1 Yes true false}",
			"{2 Yes, and switch to accept edits (auto-approve file edits and common file commands) for this session true true}", "{3 No false false}",
		},
		"claude-question": {"Which database should we use?", fmt.Sprintf(question, "Database")},
		"codex-question":  {"Which database should we use?", fmt.Sprintf(question, "")},
		"codex-command":   strings.Split("$ touch one.txt\n"+strings.ReplaceAll(strings.Join(codexChoices, "\n"), "notes", "one"), "\n"),
		"codex-subagent":  append([]string{"$ touch notes.txt"}, codexChoices...),
	} {
		ask, ok := readAsk(captured(t, name))
		got := []string{ask.Summary}
		for _, c := range ask.Choices {
			got = append(got, fmt.Sprint(c))
		}
		for _, q := range ask.Questions {
			got = append(got, fmt.Sprint(q))
		}
		equal(t, name, got, want)
		if !ok || strings.Contains(ask.Detail, "I will use a tool") {
			t.Errorf("%s: read %v, with the detail\n%s", name, ok, ask.Detail)
		}
	}
}

func TestDoubtfulScreensAreLeftAlone(t *testing.T) {
	for why, edit := range map[string][]string{
		"the diff is not in the dialog": {"codex-edit"},
		"its top is off the screen":     {"claude-command", "─", ""},
		"it is only quoted":             {"claude-command", "Tab to amend", "Tab to amend\n❯ "},
		"an option is missing":          {"claude-command", "3. Yes", "5. Yes"},
		"an option is new to us":        {"claude-command", "4. No", "4. Delete all"},
		"every yes lasts":               {"claude-command", "1. Yes", "1. Yes, always"},
		"it has no cursor":              {"claude-command", "❯ 1.", "  1."},
		"the command is cut":            {"codex-command", "$ touch one.txt", "$ touch one.txt\n  [… 12 lines]"},
		"it has several questions":      {"claude-question", "☐ Database", "☐ Database  ☐ Cache"},
		"it has check boxes":            {"claude-question", ". Postgres", ". [ ] Postgres"},
		"a text field has the cursor":   {"claude-question", "❯ 1.", "  1.", "  3.", "❯ 3."},
	} {
		agent, screen := captured(t, edit[0])
		if ask, ok := readAsk(agent, strings.NewReplacer(edit[1:]...).Replace(screen)); ok {
			t.Errorf("%s, yet it gives %+v", why, ask)
		}
	}
	_, screen := captured(t, "claude-command")
	if _, ok := readAsk("pi", screen); ok {
		t.Error("another agent may take other keys")
	}
}

func TestACommandCannotHideItsStart(t *testing.T) {
	agent, screen := captured(t, "codex-command")
	ask, _ := readAsk(agent, strings.Replace(screen, "$ touch", "$ make deploy\n  Would you like to run the following command?\n  $ touch", 1))
	if !strings.Contains(ask.Detail, "make deploy") {
		t.Errorf("the detail is\n%s", ask.Detail)
	}
}

func FuzzScreens(f *testing.F) {
	for _, name := range []string{"claude-command", "claude-question", "codex-command", "codex-question"} {
		agent, screen := captured(f, name)
		f.Add(agent, screen)
	}
	f.Fuzz(func(t *testing.T, agent, screen string) {
		if strings.ContainsFunc(oneLine(screen), unicode.IsControl) {
			t.Errorf("a reply keeps a control character: %q", screen)
		}
		ask, ok := readAsk(agent, screen)
		if ok && (ask.Summary == "" || session.Clean(ask.Detail) != ask.Detail || len(ask.Choices)+len(ask.Questions) == 0) {
			t.Errorf("a useless ask: %+v", ask)
		}
		for _, c := range ask.Choices {
			if len(c.ID) != 1 || !unicode.IsDigit(rune(c.ID[0])) {
				t.Errorf("a choice would press %q", c.ID)
			}
		}
	})
}

package demo

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// A transcript spells a conversation in one agent's file format.
type transcript interface {
	prompt(at time.Time, text string)
	call(at time.Time, s step) (callID string)
	result(at time.Time, callID string, s step)
	reply(at time.Time, text string)
	title(at time.Time, text string)
}

// A turn is a prompt, the tool calls that it leads to, and the closing reply.
type turn struct {
	prompt string
	steps  []step
	reply  string
}

// A step is one tool call, in Claude Code's terms.
type step struct {
	say     string // what the agent writes just before the call
	tool    string
	input   record // nil for an Edit, which is the next of the session's working copy
	command string // the same call for an agent that does all but edits in a shell
	output  string
	failed  bool
}

// stepTime is how long each part of a turn took in the simulated past.
const stepTime = 9 * time.Second

// duration is how long writeTurn makes t last.
func (t turn) duration() time.Duration {
	return time.Duration(2*len(t.steps)+1) * stepTime
}

// writeSteps writes a prompt and its tool calls, and returns when they ended.
func writeSteps(w transcript, at time.Time, t turn) time.Time {
	w.prompt(at, t.prompt)
	for _, s := range t.steps {
		id := w.call(at.Add(stepTime), s)
		at = at.Add(2 * stepTime)
		w.result(at, id, s)
	}
	return at
}

// writeTurn writes a finished turn and returns when it ended.
func writeTurn(w transcript, at time.Time, t turn) time.Time {
	at = writeSteps(w, at, t).Add(stepTime)
	w.reply(at, t.reply)
	return at
}

func shell(say, command, output string) step {
	return step{say: say, tool: "Bash", input: record{"command": command}, command: command, output: output}
}

// suggestions are the lasting choices that Claude Code offers when it asks for s.
func (s step) suggestions() []record {
	if s.tool != "Bash" {
		return nil
	}
	rules := []record{{"toolName": s.tool, "ruleContent": s.command + " *"}}
	return []record{{"type": "addRules", "rules": rules, "behavior": "allow", "destination": "localSettings"}}
}

func (t task) read() step {
	return step{
		say: "I'll start with the code as it stands.", tool: "Read",
		input: record{"file_path": t.path()}, command: "cat " + t.file, output: t.code().text,
	}
}

func (t task) search() step {
	name := strings.TrimSuffix(path.Base(t.file), path.Ext(t.file))
	return step{
		tool: "Grep", input: record{"pattern": name}, command: "rg -l " + name,
		output: t.file + "\nCHANGELOG.md\nREADME.md",
	}
}

// survey is a run of calls that change nothing.
func (t task) survey() []step {
	readme := step{tool: "Read", input: record{"file_path": path.Join(t.directory(), "README.md")}, command: "cat README.md", output: "# " + t.project.name}
	files := step{tool: "Glob", input: record{"pattern": path.Join(path.Dir(t.file), "*")}, command: "ls " + path.Dir(t.file), output: t.file}
	return []step{t.read(), t.search(), files, readme, shell("", "git log --oneline -2 -- "+t.file, "9f2c1ab Name the constants\n41d07e3 Add the first version")}
}

// todoItems is the length of a task's to-do list.
const todoItems = 5

// todo writes the task's list, with its first items done.
func (t task) todo(done int) step {
	var list []record
	for i, text := range [todoItems]string{"Read the code and its callers", "Change " + t.file, "Run the checks", "Fix what they find", "Write the release note"} {
		status := "pending"
		if i < done {
			status = "completed"
		} else if i == done {
			status = "in_progress"
		}
		list = append(list, record{"content": text, "activeForm": text, "status": status})
	}
	return step{tool: "TodoWrite", input: record{"todos": list}, output: "Todos have been modified successfully."}
}

func questions(say string, list ...record) step {
	return step{say: say, tool: "AskUserQuestion", input: record{"questions": list}, output: "The user answered."}
}

// question takes each option as a label and then its description.
func question(header, text string, multiple bool, options ...string) record {
	var list []record
	for pair := range slices.Chunk(options, 2) {
		list = append(list, record{"label": pair[0], "description": pair[1]})
	}
	return record{"question": text, "header": header, "multiSelect": multiple, "options": list}
}

func (t task) edit(say string) step {
	return step{say: say, tool: "Edit", output: "Updated " + t.file}
}

// releaseNote makes a new file.
func (t task) releaseNote() step {
	words := strings.Fields(strings.ToLower(t.title))
	file := path.Join("notes", strings.Join(words[:min(len(words), 4)], "-")+".md")
	return step{tool: "Write", output: "Created " + file, input: record{
		"file_path": path.Join(t.directory(), file), "content": "# " + t.title + "\n\nThis is in the next release.\n",
	}}
}

func (t task) check() step {
	return shell("", t.project.check, t.project.passing)
}

func (t task) failedCheck() step {
	s := shell("", t.project.check, t.project.failing)
	s.failed = true
	return s
}

// opening is the turn that does the task. In a bumpy one the first try fails.
func (t task) opening(bumpy bool) turn {
	steps := []step{t.read(), t.search(), t.edit("I see what has to change.")}
	if bumpy {
		steps = append(steps, t.failedCheck(), t.edit("One check still expects the old behaviour. Updating it."))
	}
	return turn{
		prompt: fmt.Sprintf("%s. Start from %s and keep the change small.", t.title, t.file),
		steps:  append(steps, t.releaseNote(), t.check()),
		reply: fmt.Sprintf("%s\n\n- **Changed:** `%s`\n- **Checked:** `%s` passes\n\n```\n%s\n```",
			t.result, t.file, t.project.check, t.project.passing),
	}
}

// followUp is the nth of the turns that may come after the opening.
func (t task) followUp(n int) turn {
	turns := []turn{{
		prompt: "Add a check for the empty case too.",
		steps:  []step{t.edit(""), t.failedCheck(), t.edit("The empty case does fail. Guarding it."), t.check()},
		reply:  "The new check found a real gap: empty input skipped validation. It is guarded now, and everything passes.",
	}, {
		prompt: "Summarise the change for the pull request.",
		steps:  []step{shell("", "git diff --stat main", fmt.Sprintf(" %s | 24 +++++++---\n CHANGELOG.md | 2 +", t.file))},
		reply: fmt.Sprintf("%s\n\n### Files\n\n| File | Lines |\n|---|---|\n| `%s` | +18 −6 |\n| `CHANGELOG.md` | +2 |",
			t.result, t.file),
	}, {
		prompt: "Rebase on main and run everything again.",
		steps:  []step{shell("", "git rebase origin/main", "Successfully rebased."), t.check()},
		reply:  "Rebased with no conflicts, and all checks pass.",
	}, {
		prompt: "Review your own diff and tidy what you find.",
		steps:  []step{t.search(), t.edit("Two things are worth tidying."), t.check()},
		reply:  "Tidied two things:\n\n1. Removed a helper that nothing calls any more.\n2. Made the error name the value that it refused.",
	}}
	return turns[n%len(turns)]
}

// usage invents token counts that grow with a conversation, as real ones do.
type usage struct{ context int }

func (u *usage) next(text string) (input, cached, output int) {
	input, cached, output = 6_400+len(text), 22_000+u.context, 1_100+len(text)/4
	u.context = (u.context + input + output) % 150_000
	return input, cached, output
}

func newID(prefix string) string {
	return prefix + strings.ReplaceAll(uuid.NewString(), "-", "")[:16]
}

package ingest

import (
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

func TestRecordedCallsReadWithoutMachineText(t *testing.T) {
	machine := regexp.MustCompile(`/home/dev/shop|(?m)^\w+_\w+(:|$)|: (true|false)|"\w+":`)
	for name, todo := range map[string]string{
		"claude": "Add rates table", "gemini": "1 of 3 done · Add the rates", "codex": "1 of 3 done · Use it in the cart",
		"qwen": "1 of 3 done · Use it in the cart", "opencode": "1 of 3 done · Use it in the cart",
	} {
		r := newRig(t)
		must(t, os.CopyFS(r.Path(""), os.DirFS(filepath.Join(agenttest.Captures(), "..", "actions", name))))
		r.sync()
		var todos []string
		for _, s := range r.list().Sessions {
			stored, err := r.store.Conversation(t.Context(), s.ID, 0)
			must(t, err)
			for _, m := range stored.Said {
				if m.Kind != session.Call {
					continue
				}
				ask := session.Ask{Kind: session.Permission, Summary: session.Summarize(&m), Detail: agent.Detail(m.Action, m.Input), Action: m.Action}.Worded("/home/dev/shop")
				if text := ask.Summary + "\n" + ask.Detail; machine.MatchString(text) {
					t.Errorf("%s has %q in:\n%s", name, machine.FindString(text), text)
				}
				if m.Action.Kind == session.ActionTodo {
					todos = append(todos, m.Action.Summary)
				}
			}
		}
		equal(t, name, todos, []string{todo})
	}
}

func TestAStoredSessionGetsItsEndingWhenItIsReadAgain(t *testing.T) {
	r, c := newRig(t), newClaude("s")
	r.upgrade = func(claude *agent.Agent) { claude.ParserVersion-- }
	r.put(c.File(), c.User("go"), c.Reply("I rewrote the install page.\n\nShall I also update the FAQ?"))
	r.sync()
	db, err := sql.Open("sqlite", store.SQLiteDSN(filepath.Join(filepath.Dir(string(r.kept)), "test.db")))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE sessions SET turn = replace(turn, 'Shall I also update the FAQ?', 'I rewrote the install page.')`)
	must(t, err)
	lastWords := func() (words string) {
		must(t, db.QueryRowContext(t.Context(), `SELECT turn ->> 'last_words' FROM sessions`).Scan(&words))
		return words
	}
	equal(t, "before", lastWords(), "I rewrote the install page.")

	r.upgrade = nil
	r.restart()
	r.sync()
	equal(t, "after", lastWords(), "Shall I also update the FAQ?")
}

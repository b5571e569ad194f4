package agent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// todoAction reads a whole to-do list, or a change to one item of it.
func todoAction(in fields) *session.Action {
	a := &session.Action{Kind: session.ActionTodo}
	list := in.get("todos", "plan")
	if !list.IsArray() {
		item := session.Todo{ID: in.get("taskId").String(), Text: session.Excerpt(in.get("subject").Str, session.SummaryLength), Status: in.get("status").Str}
		if item != (session.Todo{}) {
			a.Todo, a.Summary = &item, item.Text
		}
		return a
	}
	a.Fields = []string{list.name}
	done, doing := 0, ""
	for _, one := range list.Array() {
		item := todoOf(one)
		if item.Status == "completed" {
			done++
		} else if item.Status == "in_progress" && doing == "" {
			doing = " · " + item.Text
		}
		a.Todos = append(a.Todos, item)
	}
	a.Summary = session.Excerpt(fmt.Sprintf("%d of %d done%s", done, len(a.Todos), doing), session.SummaryLength)
	return a
}

func todoOf(item gjson.Result) session.Todo {
	text := cmp.Or(item.Get("content").Str, item.Get("step").Str, item.Get("description").Str)
	return session.Todo{Text: text, Status: item.Get("status").Str}
}

var todoMarks = map[string]string{"completed": "x", "in_progress": ">", "cancelled": "-"}

func checklist(todos []session.Todo) string {
	var lines strings.Builder
	for _, todo := range todos {
		fmt.Fprintf(&lines, "[%s] %s\n", cmp.Or(todoMarks[todo.Status], " "), todo.Text)
	}
	return lines.String()
}

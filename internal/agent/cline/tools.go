package cline

import (
	"cmp"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var tools = sync.OnceValue(func() agent.Tools {
	return agent.ToolsOf(map[session.ActionKind]string{
		session.ActionCommand:  "run_commands",
		session.ActionEdit:     "editor apply_patch",
		session.ActionRead:     "read_files",
		session.ActionSearch:   "search_codebase",
		session.ActionFetch:    "fetch_web_content",
		session.ActionQuestion: "ask_question",
		session.ActionSubagent: "spawn_agent team_run_task",
	})
})

// callOf makes the message for a tool call. Most of Cline's tools take a list, and
// accept one entry in its place.
func callOf(id, tool, input string) session.Message {
	m := tools().Call(id, tool, input)
	in, about := gjson.Parse(input), ""
	switch tool {
	case "run_commands":
		lines := commandLines(in.Get("commands"))
		if len(lines) > 0 {
			m.Action.Command, m.Action.Fields = strings.Join(lines, "\n"), []string{"commands"}
		}
		about = strings.Join(lines, "; ")
	case "editor":
		if edit := editOf(in); edit != nil {
			edit.Tool, m.Action = tool, edit
		}
	case "read_files":
		m.Action.Paths = entries(in.Get("[files,file_paths,paths,@this].0"), "[path,file_path,filePath].0")
		about = strings.Join(m.Action.Paths, ", ")
	case "search_codebase":
		about = strings.Join(entries(in.Get("queries"), "query"), ", ")
	case "fetch_web_content":
		about = strings.Join(entries(in.Get("requests"), "url"), ", ")
	case "ask_question":
		m.Purpose, m.Options, about = session.Asking, entries(in.Get("options"), "label"), in.Get("question").Str
	case "spawn_agent", "team_run_task":
		about = in.Get("task").Str
	case "submit_and_exit":
		about = in.Get("summary").Str
	}
	if about != "" {
		m.Text, m.Action.Summary = session.Cut(about, 2000), session.Excerpt(about, session.SummaryLength)
	}
	return m
}

// entries returns each string of a list, and of each object the string at a path.
func entries(list gjson.Result, path string) (all []string) {
	for _, entry := range list.Array() {
		if text := cmp.Or(entry.Str, entry.Get(path).Str); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// commandLines returns each command as text. One of a form that we do not know stays JSON, so that an ask hides nothing.
func commandLines(commands gjson.Result) (lines []string) {
	for _, entry := range commands.Array() {
		line := cmp.Or(entry.Str, entry.Raw)
		if program := entry.Get("command").Str; entry.IsObject() && program != "" && agent.OtherFields(entry, "command", "args") == "" {
			line = program
			for _, word := range entry.Get("args").Array() {
				line += " " + shellquote.Join(word.String())
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// editOf reads the editor's input: an insertion, a replacement, or else a file that must be new.
func editOf(in gjson.Result) *session.Action {
	var path, before string
	var after, line gjson.Result
	agent.Pick(in, "path", &path, "old_text", &before, "new_text", &after, "insert_line", &line)
	if path == "" || after.Type != gjson.String {
		return nil
	}
	edit, fields := session.FileEdit{Path: path}, []string{"path", "new_text", "old_text"}
	switch at := int(agent.Count(line)); {
	case at > 0:
		edit.Hunks = []session.Hunk{{Old: lineAbove(at), New: at, Lines: agent.Marked("+", after.Str+"\n")}}
		fields[2] = "insert_line"
	case before == "":
		edit = agent.Whole(path, session.NoteNew, after.Str)
	default:
		edit.Hunks = agent.Compare(before+"\n", after.Str+"\n", strings.Count(before, "\n")+1)
	}
	a := session.EditAction(edit)
	a.Fields = fields
	return a
}

package session

import (
	"slices"
	"strings"
)

// ActionKind is what a tool does, whatever its agent calls it.
type ActionKind string

// The kinds of action.
const (
	ActionCommand  ActionKind = "command"
	ActionEdit     ActionKind = "edit"
	ActionRead     ActionKind = "read"
	ActionSearch   ActionKind = "search"
	ActionFetch    ActionKind = "fetch"
	ActionPlan     ActionKind = "plan"
	ActionQuestion ActionKind = "question"
	ActionSubagent ActionKind = "subagent"
	ActionTodo     ActionKind = "todo"
	ActionOther    ActionKind = "other"
)

// Action is what a tool call or an ask means, in terms that all agents share. The agent's package
// makes it, and it never changes afterwards. It is a stored format, and the API gives it as it is.
type Action struct {
	Kind    ActionKind `cbor:"1,keyasint" json:"kind" enum:"command,edit,read,search,fetch,plan,question,subagent,todo,other"`
	Tool    string     `cbor:"2,keyasint,omitempty" json:"tool,omitempty" doc:"One name for a tool that goes by several"`
	Summary string     `cbor:"3,keyasint,omitempty" json:"summary,omitempty" doc:"What it is about, on one line"`
	Command string     `cbor:"4,keyasint,omitempty" json:"command,omitempty" doc:"For a shell"`
	Paths   []string   `cbor:"5,keyasint,omitempty" json:"paths,omitempty" doc:"The files that it reads or changes"`
	Edits   []FileEdit `cbor:"6,keyasint,omitempty" json:"edits,omitempty"`
	Plan    string     `cbor:"7,keyasint,omitempty" json:"plan,omitempty" doc:"In Markdown"`
	Fields  []string   `cbor:"8,keyasint,omitempty" json:"fields,omitempty" doc:"The fields of the input that command, edits and plan stand for. An input that is no JSON object is the field input"`
	Cut     bool       `cbor:"9,keyasint,omitempty" json:"cut,omitempty" doc:"On an ask: edits, plan, or the end of command or paths was left out"`

	Unconfirmed bool `cbor:"10,keyasint,omitempty" json:"unconfirmed,omitempty" doc:"On a result: the record does not say how the call ended"`
	OwnPlan     bool `cbor:"11,keyasint,omitempty" json:"own_plan,omitempty" doc:"It edits only the agent's own plan, and nothing of the project"`

	Todos []Todo `cbor:"12,keyasint,omitempty" json:"todos,omitempty" doc:"The whole to-do list, as this call leaves it"`
	Todo  *Todo  `cbor:"13,keyasint,omitempty" json:"todo,omitempty" doc:"The one item that it adds or changes. A new item's id is on the result"`
}

// Todo is an item of an agent's to-do list.
type Todo struct {
	Text   string `cbor:"1,keyasint,omitempty" json:"text,omitempty"`
	Status string `cbor:"2,keyasint,omitempty" json:"status,omitempty" doc:"Such as pending, in_progress, completed, cancelled or deleted"`
	ID     string `cbor:"3,keyasint,omitempty" json:"id,omitempty"`
}

func (t *Todo) eachText(visit func(*string)) {
	visit(&t.Text)
	visit(&t.Status)
	visit(&t.ID)
}

// FileEdit is what an action does to one file.
type FileEdit struct {
	Path  string `cbor:"1,keyasint" json:"path"`
	Note  string `cbor:"2,keyasint,omitempty" json:"note,omitempty" doc:"What the hunks do not say, such as deleted"`
	Hunks []Hunk `cbor:"3,keyasint,omitempty" json:"hunks,omitempty"`

	Binary bool `cbor:"4,keyasint,omitempty" json:"binary,omitempty" doc:"Its lines had a NUL"`
}

// Hunk is a run of lines of a diff.
type Hunk struct {
	Old     int    `cbor:"1,keyasint,omitempty" json:"old,omitempty" doc:"The number of its first line before the change; absent unless known"`
	New     int    `cbor:"2,keyasint,omitempty" json:"new,omitempty" doc:"The same after the change"`
	Heading string `cbor:"3,keyasint,omitempty" json:"heading,omitempty" doc:"Code that it lies under"`
	Options string `cbor:"4,keyasint,omitempty" json:"options,omitempty" doc:"How this one replacement is made, such as Replaces every occurrence"`
	Lines   string `cbor:"5,keyasint,omitempty" json:"lines" doc:"Each begins with +, - or a space, and ends with a line feed"`

	OldUnended bool `cbor:"6,keyasint,omitempty" json:"old_unended,omitempty" doc:"Before the change, its last line ends the file with no line feed"`
	NewUnended bool `cbor:"7,keyasint,omitempty" json:"new_unended,omitempty" doc:"The same after the change"`
}

// EditAction returns the action that makes edits, or nil if there are none.
func EditAction(edits ...FileEdit) *Action {
	if len(edits) == 0 {
		return nil
	}
	a := &Action{Kind: ActionEdit, Edits: edits}
	for i, e := range edits {
		if i == 0 || e.Path != edits[i-1].Path {
			a.Paths = append(a.Paths, e.Path)
		}
	}
	a.Summary = Excerpt(strings.Join(a.Paths, ", "), SummaryLength)
	return a
}

// Brief returns a without its bulk, for where it is copied often. Nil gives nil.
func (a *Action) Brief() *Action {
	if a == nil {
		return nil
	}
	const mostPaths = 8
	b := &Action{Kind: a.Kind, Tool: Cut(a.Tool, TitleLength), Summary: a.Summary, Command: Cut(a.Command, SummaryLength)}
	for _, path := range a.Paths[:min(len(a.Paths), mostPaths)] {
		b.Paths = append(b.Paths, Cut(path, pathLength))
	}
	b.Cut = a.Cut || len(a.Edits) > 0 || a.Plan != "" || b.Command != a.Command || len(a.Paths) > mostPaths
	return b
}

// Bounded returns a if it is small enough to go with an ask, whose detail has it all anyway, or else its Brief.
func (a *Action) Bounded() *Action {
	if a.Size() > 64<<10 {
		return a.Brief()
	}
	return a
}

// Size returns about how many bytes a takes. It may be nil.
func (a *Action) Size() (size int) {
	const overhead = 16
	a.eachText(func(text *string) { size += len(*text) + overhead })
	return size
}

// Clean cleans the texts of a, which may be nil. It writes only those that need it, as a clean action may be shared.
func (a *Action) Clean() {
	if a == nil {
		return
	}
	for i, e := range a.Edits {
		if slices.ContainsFunc(e.Hunks, func(h Hunk) bool { return strings.Contains(h.Lines, "\x00") }) {
			a.Edits[i].Binary = true
		}
	}
	a.eachText(func(text *string) {
		if cleaned := Clean(*text); cleaned != *text {
			*text = cleaned
		}
	})
}

func (a *Action) eachText(visit func(*string)) {
	if a == nil {
		return
	}
	for _, text := range [...]*string{&a.Tool, &a.Summary, &a.Command, &a.Plan} {
		visit(text)
	}
	for i := range a.Paths {
		visit(&a.Paths[i])
	}
	for i := range a.Todos {
		a.Todos[i].eachText(visit)
	}
	if a.Todo != nil {
		a.Todo.eachText(visit)
	}
	for i := range a.Edits {
		e := &a.Edits[i]
		visit(&e.Path)
		visit(&e.Note)
		for j := range e.Hunks {
			visit(&e.Hunks[j].Heading)
			visit(&e.Hunks[j].Options)
			visit(&e.Hunks[j].Lines)
		}
	}
}

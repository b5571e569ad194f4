package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// permission is a request for permission, of either version.
type permission struct {
	id, name, message string
	resources         []string
	always            []string // the patterns that a lasting answer would allow
	saves             bool     // it is version 2's, which keeps a lasting answer
	metadata          gjson.Result
	// input is that of the call which asks, if known. The request leaves out much of
	// it, such as a command's folder, and version 2 gives a command only in pieces.
	input gjson.Result
}

func permissionOf(request, input gjson.Result) *permission {
	either := func(v1, v2 string) gjson.Result {
		if request.Get(v1).Exists() {
			return request.Get(v1)
		}
		return request.Get(v2)
	}
	return &permission{
		id: request.Get("id").Str, name: either("permission", "action").Str, message: request.Get("message").Str,
		resources: texts(either("patterns", "resources")), always: texts(either("always", "save")),
		metadata: request.Get("metadata"), input: input, saves: !request.Get("permission").Exists(),
	}
}

// texts returns the strings of a list, each once.
func texts(list gjson.Result) (all []string) {
	seen := map[string]bool{}
	for _, item := range list.Array() {
		if !seen[item.Str] {
			all, seen[item.Str] = append(all, item.Str), true
		}
	}
	return all
}

// args returns the best account of the call's input.
func (p *permission) args() gjson.Result {
	if p.input.IsObject() {
		return p.input
	}
	return p.metadata
}

func (p *permission) isCommand() bool {
	return tools[p.name] == session.ActionCommand && p.args().Get("command").Exists()
}

func (p *permission) request() agent.Request {
	subject := cmp.Or(p.metadata.Get("command").Str, p.metadata.Get("filepath").Str, strings.Join(p.resources, ", "))
	if p.isCommand() {
		subject = p.args().Get("command").Str
	}
	return agent.Request{Key: p.id, Reason: session.Permission, Summary: p.name + ": " + subject, Action: p.action().Brief()}
}

func (p *permission) offer(reply func(session.Answer) any) *agent.Offer {
	choices := []session.Choice{{ID: "once", Label: "Allow once", Allows: true}}
	if len(p.always) > 0 {
		choices = append(choices, session.Choice{ID: "always", Label: p.lastingLabel(), Allows: true, Lasting: true})
	}
	choices = append(choices, session.Choice{ID: "reject", Label: "Reject"})
	return &agent.Offer{Action: p.action(), Detail: p.detail(), Choices: choices, Reply: reply}
}

// lastingLabel says what the answer "always" allows, and for how long.
func (p *permission) lastingLabel() string {
	what := p.name + " `" + strings.Join(p.always, "`, `") + "`"
	if slices.Contains(p.always, "*") {
		what = "every use of " + p.name
	}
	if p.saves {
		return session.Clean("Always allow " + what + " in this project (saved in OpenCode's database)")
	}
	return session.Clean("Allow " + what + " until OpenCode is restarted (not saved)")
}

// decision returns the body of an answer, whose choice goes in the named field.
func decision(field string, a session.Answer) map[string]any {
	body := map[string]any{field: "reject"}
	if a.Allow {
		body[field] = cmp.Or(a.Choice.ID, "once")
	} else if a.Message != "" {
		body["message"] = a.Message
	}
	return body
}

// action says what is asked for. An edit's diff is that of one file, unless it lists them.
func (p *permission) action() *session.Action {
	about := p.metadata
	if p.isCommand() || !about.IsObject() {
		about = p.args()
	}
	a := tools.Call("", p.name, about.Raw).Action
	a.Fields = nil
	if a.Kind != session.ActionEdit {
		return a
	}
	var edits []session.FileEdit
	for _, file := range p.metadata.Get("files").Array() {
		edit := session.FileEdit{Path: cmp.Or(file.Get("filePath").Str, file.Get("file").Str), Hunks: agent.Hunks(file.Get("patch").Str)}
		if file.Get("status").Str == "deleted" {
			edit.Note = "deleted"
		}
		edits = append(edits, edit)
	}
	if path := p.metadata.Get("filepath").Str; len(edits) == 0 && path != "" {
		edits = []session.FileEdit{{Path: path, Hunks: agent.Hunks(p.metadata.Get("diff").Str)}}
	}
	if len(edits) > 0 {
		a = session.EditAction(edits...)
		a.Tool = p.name
	}
	return a
}

// detail returns all that is asked for.
func (p *permission) detail() string {
	var why string
	if p.message != "" {
		why = p.message + "\n\n"
	}
	var patches []string
	for _, file := range p.metadata.Get("files").Array() {
		patches = append(patches, file.Get("patch").Str)
	}
	if slices.Contains(patches, "") {
		patches = nil
	}
	switch diff := cmp.Or(p.metadata.Get("diff").Str, strings.Join(patches, "\n")); {
	case p.name == "edit" && diff != "":
		return why + agent.OtherFields(p.metadata, "diff", "filepath", "files") + diff
	case p.isCommand():
		return why + tools.Offer(p.name, p.args()).Detail
	default:
		return why + p.name + ": " + strings.Join(p.resources, ", ") + "\n\n" + agent.Detail(nil, p.args().Raw)
	}
}

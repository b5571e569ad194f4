package opencode

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

//go:embed plugin.js
var pluginSource string

func hooks(home string) *agent.Hooks {
	return &agent.Hooks{File: filepath.Join(home, "plugins", "whowaits.js"), Plugin: plugin, Translate: translate}
}

func plugin(command []string) string {
	list, _ := json.Marshal(command) // strings always encode
	return strings.Replace(pluginSource, `["whowaits", "hook", "opencode"]`, string(list), 1)
}

func translate(payload gjson.Result, caller *agent.Caller) agent.Event {
	p := payload.Get("properties")
	e := agent.Event{
		SessionID: cmp.Or(p.Get("sessionID").Str, p.Get("info.id").Str),
		Directory: cmp.Or(p.Get("info.directory").Str, payload.Get("directory").Str),
		Detached:  caller.Given("serve", "web"), Sole: !caller.Given("serve", "web", "acp"),
	}
	switch payload.Get("type").Str {
	case "session.created", "session.updated":
		// A top-level session shows once it works: one is also created by a fork,
		// and updated by a rename from the list.
		e.Parent = p.Get("info.parentID").Str
		if e.Parent != "" {
			e.Kind = agent.Described
		}
	case "session.deleted":
		e.Kind = agent.Exited
	case "session.status":
		e.Kind = agent.Busy
		if p.Get("status.type").Str == "idle" {
			e.Kind, e.Outcome = agent.Rested, session.Completed
		}
	case "session.error":
		e.Kind, e.Outcome, e.Words = agent.Refused, session.Failed, p.Get("error.data.message").Str
		if p.Get("error.name").Str == "MessageAbortedError" {
			e.Outcome = session.Cancelled
		} else if p.Get("error.data.statusCode").Int() == http.StatusTooManyRequests {
			e.Outcome = session.RateLimited
		}
	case "permission.asked":
		if caller.Given("run") {
			break // it asks nobody, and answers by itself
		}
		subject := cmp.Or(p.Get("metadata.command").Str, p.Get("metadata.filepath").Str, p.Get("patterns.0").Str)
		e.Kind, e.Request = agent.Asked, agent.Request{
			Key: p.Get("id").Str, Reason: session.Permission, Summary: p.Get("permission").Str + ": " + subject,
			Action: actionOf(p).Brief(),
		}
	case "question.asked":
		e.Kind, e.Request = agent.Asked, tools.Request("question", p)
		e.Request.Key = p.Get("id").Str
	case "permission.replied", "question.replied":
		e.Kind, e.Request.Key = agent.Answered, p.Get("requestID").Str
		if p.Get("reply").Str == "reject" {
			e.Kind, e.Outcome = agent.Refused, session.Cancelled
		}
	case "question.rejected":
		e.Kind, e.Outcome, e.Request.Key = agent.Refused, session.Cancelled, p.Get("requestID").Str
	}
	if e.Kind == agent.Asked && !caller.Given("run", "acp", "serve") {
		e.Offer = offer(payload)
	}
	return e
}

// reply is the request that the plugin makes of OpenCode's API to answer an ask.
type reply struct {
	Request string         `json:"request"` // OpenCode's id for the ask
	URL     string         `json:"url"`
	Body    map[string]any `json:"body"`
}

func offer(payload gjson.Result) *agent.Offer {
	p := payload.Get("properties")
	id := p.Get("id").Str
	if payload.Get("type").Str == "question.asked" {
		if len(p.Raw) > session.MaxAskDetail {
			return nil
		}
		return &agent.Offer{Questions: agent.Queries(p.Get("questions")), Reply: func(a session.Answer) any {
			if !a.Allow {
				return reply{id, "/question/" + url.PathEscape(id) + "/reject", map[string]any{}}
			}
			return reply{id, "/question/" + url.PathEscape(id) + "/reply", map[string]any{"answers": a.Picks}}
		}}
	}
	choices := []session.Choice{{ID: "once", Label: "Allow once", Allows: true}}
	if patterns := texts(p.Get("always")); len(patterns) > 0 {
		choices = append(choices, session.Choice{ID: "always", Label: "Always allow " + strings.Join(patterns, ", "), Allows: true, Lasting: true})
	}
	choices = append(choices, session.Choice{ID: "reject", Label: "Reject"})
	return &agent.Offer{Action: actionOf(p), Detail: detail(p, payload.Get("call")), Choices: choices, Reply: func(a session.Answer) any {
		body := map[string]any{"reply": "reject"}
		if a.Allow {
			body["reply"] = cmp.Or(a.Choice.ID, "once")
		} else if a.Message != "" {
			body["message"] = a.Message
		}
		return reply{id, "/permission/" + url.PathEscape(id) + "/reply", body}
	}}
}

// actionOf reads a request for permission. Its diff is that of one file, unless it lists several.
func actionOf(request gjson.Result) *session.Action {
	metadata := request.Get("metadata")
	a := tools.Call("", request.Get("permission").Str, metadata.Raw).Action
	a.Fields = nil
	if a.Kind == session.ActionEdit {
		var edits []session.FileEdit
		for _, file := range metadata.Get("files").Array() {
			edits = append(edits, session.FileEdit{Path: file.Get("filePath").Str, Hunks: agent.Hunks(file.Get("patch").Str)})
		}
		if len(edits) == 0 {
			edits = []session.FileEdit{{Path: metadata.Get("filepath").Str, Hunks: agent.Hunks(metadata.Get("diff").Str)}}
		}
		a = session.EditAction(edits...)
		a.Tool = request.Get("permission").Str
	}
	return a
}

// detail describes a request for permission. That leaves out much of its call's
// input, such as a command's folder, so the plugin adds the call.
func detail(request, call gjson.Result) string {
	permission, metadata, args := request.Get("permission").Str, request.Get("metadata"), call.Get("args")
	if diff := metadata.Get("diff").Str; permission == "edit" && diff != "" {
		return agent.OtherFields(metadata, "diff", "filepath", "files") + diff
	}
	if !args.IsObject() {
		args = metadata
	}
	if permission == "bash" && args.Get("command").Exists() {
		return tools.Offer(permission, args).Detail
	}
	return permission + ": " + strings.Join(texts(request.Get("patterns")), ", ") + "\n\n" + agent.Detail(nil, args.Raw)
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.Str)
	}
	return all
}

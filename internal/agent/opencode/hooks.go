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
	return &agent.Hooks{
		File: filepath.Join(home, "plugins", "whowaits.js"), Plugin: plugin, PIDVariable: "OPENCODE_OWNER_PID", Translate: translate,
		// "opencode run" exits with its turn, and the turns of an ACP agent are its client's.
		Steerable: func(caller *agent.Caller) bool { return !caller.Given("run", "acp") },
	}
}

func plugin(command []string) string {
	list, _ := json.Marshal(command) // strings always encode
	return strings.Replace(pluginSource, `["whowaits", "hook", "opencode"]`, string(list), 1)
}

func translate(payload gjson.Result, caller *agent.Caller) agent.Event {
	if payload.Get("data").IsObject() {
		return translate2(payload, caller)
	}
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
		e.Kind, e.Request = agent.Asked, permissionOf(p, payload.Get("call.args")).request()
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
		showPlan(&e, payload)
	}
	return e
}

// reply is the request that the plugin makes of OpenCode's API to answer an ask.
type reply struct {
	Request string         `json:"request"`       // OpenCode's id for the ask
	URL     string         `json:"url,omitempty"` // in version 1
	Body    map[string]any `json:"body"`
	// Feedback is the prompt that follows a refusal.
	Feedback string `json:"feedback,omitempty"`
}

// questionReply answers a question of version 1 or, with no picks, refuses it.
func questionReply(id string, picks [][]string) reply {
	if picks == nil {
		return reply{Request: id, URL: "/question/" + url.PathEscape(id) + "/reject", Body: map[string]any{}}
	}
	return reply{Request: id, URL: "/question/" + url.PathEscape(id) + "/reply", Body: map[string]any{"answers": picks}}
}

func offer(payload gjson.Result) *agent.Offer {
	p := payload.Get("properties")
	id := p.Get("id").Str
	if payload.Get("type").Str == "question.asked" {
		if len(p.Raw) > session.MaxAskDetail {
			return nil
		}
		return &agent.Offer{Questions: agent.Queries(p.Get("questions")), Reply: func(a session.Answer) any {
			if planPath(p) != "" {
				return planReply(id, approves(a))
			}
			return questionReply(id, a.Picks)
		}}
	}
	return permissionOf(p, payload.Get("call.args")).offer(func(a session.Answer) any {
		return reply{Request: id, URL: "/permission/" + url.PathEscape(id) + "/reply", Body: decision("reply", a)}
	})
}

// translate2 is translate for version 2. The plugin is silent in the shared service, which
// we follow ourselves, so the caller is a client that has a server to itself, or "opencode serve".
func translate2(payload gjson.Result, caller *agent.Caller) agent.Event {
	data, attended := payload.Get("data"), !caller.Given("serve", "acp")
	e := agent.Event{
		SessionID: cmp.Or(data.Get("sessionID").Str, data.Get("form.sessionID").Str), Directory: payload.Get("directory").Str,
		Detached: caller.Given("serve"), Sole: attended,
	}
	unasked := caller.Given("run") // it asks nobody, and answers by itself
	switch kind := payload.Get("type").Str; kind {
	case "session.created":
		e.Parent = data.Get("parentID").Str
		if e.Parent != "" {
			e.Kind = agent.Described
		}
	case "session.deleted":
		e.Kind = agent.Exited
	case "session.execution.started":
		e.Kind = agent.Busy
	case "session.execution.succeeded", "session.execution.interrupted", "session.execution.failed":
		e.Kind, e.Words = agent.Rested, wordsOf(data.Get("error"))
		e.Outcome, _ = endOf(kind, data, 0)
	case "permission.asked":
		if unasked || caller.Given("--auto") {
			break
		}
		asked := permissionOf(data, payload.Get("call.args"))
		e.Kind, e.Request = agent.Asked, asked.request()
		if attended {
			e.Offer = asked.offer(func(a session.Answer) any { return reply{Request: asked.id, Body: decision("decision", a)} })
		}
	case "form.created": // a plugin has no way to answer one
		if !unasked && e.SessionID != noSession {
			e.Kind, e.Request = agent.Asked, formRequest(data.Get("form"))
		}
	case "permission.replied", "form.replied", "form.cancelled":
		e.Kind, e.Request.Key = agent.Answered, cmp.Or(data.Get("requestID").Str, data.Get("id").Str)
	}
	return e
}

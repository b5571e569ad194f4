//go:build e2e && linux

package e2e

import (
	"slices"
	"strings"
)

// Today's parsers read two of the captures better than the release did. These functions put
// exactly that into what the release said, so that all the rest must stay as it was.

// correctCodexReport adds the report of a subagent, which the release left out.
func correctCodexReport(said map[string]any) {
	const id, at = "01a2adfd-d4ad-7533-9331-da1d337846f5", 1798215429.245
	report := map[string]any{
		"id": 10.0, "at": at, "kind": "notice", "role": "system",
		"text": "Message from a subagent: Mock reply to: Child task: list the top-level folders",
	}
	for route, answer := range said {
		if !strings.HasPrefix(route, "/api/agents/"+id+"/messages") {
			continue
		}
		if page, ok := answer.(map[string]any); ok {
			page["messages"] = append(page["messages"].([]any), report)
		} else {
			said[route] = append(answer.([]any), report)
		}
	}
	eachObject(said, func(o map[string]any) {
		if o["id"] == id {
			o["last_seen"] = at
		}
	})
}

// correctClaudeNotice takes the markup out of a task's notice.
func correctClaudeNotice(said map[string]any) {
	const before, word, after = `Agent "Survey the repo" finished `, "Mock", " reply to: Child task: list the top-level folders"
	const id = "1e8720a9-4bdb-4c5f-8d27-04a49dc12d19"
	eachObject(said["/api/agents/"+id+"/messages"], func(m map[string]any) {
		if m["id"] == 10.0 {
			m["text"] = before + word + after
		}
	})
	hit := said["/api/search?q=mock"].(map[string]any)["["+id+" 10]"].(map[string]any)
	hit["snippet"] = before + word + after
	hit["parts"] = []any{map[string]any{"text": before}, map[string]any{"text": word, "match": true}, map[string]any{"text": after}}
}

// addNewerAgents adds the agents that can be hosted today to a list from before they could.
func addNewerAgents(said map[string]any) {
	answer := said["/api/workspaces"].(map[string]any)
	agents := answer["agents"].([]any)
	index := func(name string) int {
		return slices.IndexFunc(agents, func(a any) bool { return a.(map[string]any)["name"] == name })
	}
	if index("copilot") < 0 {
		answer["agents"] = slices.Insert(agents, index("opencode")+1, []any{
			map[string]any{"name": "copilot", "label": "Copilot CLI", "installed": false, "default": false},
			map[string]any{"name": "cline", "label": "Cline", "installed": false, "default": false},
		}...)
	}
}

// eachObject visits the objects in some JSON, at any depth.
func eachObject(value any, visit func(map[string]any)) {
	switch v := value.(type) {
	case map[string]any:
		visit(v)
		for _, member := range v {
			eachObject(member, visit)
		}
	case []any:
		for _, item := range v {
			eachObject(item, visit)
		}
	}
}

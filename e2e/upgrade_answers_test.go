//go:build e2e && linux

package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// answers are what a daemon says, by route.
type answers map[string]any

// settled returns d once it has nothing left to read, from transcripts or from originals.
func (d daemon) settled() daemon {
	d.t.Helper()
	eventually(d.t, func() string {
		if progress := d.api().Live().Index; !progress.Complete || progress.ReindexTotal > 0 {
			return "the index is at " + dump(progress)
		}
		return ""
	})
	return d
}

// whole returns the items of every page of a list.
func (d daemon) whole(route, list string) []any {
	d.t.Helper()
	all := []any{}
	for before := ""; ; {
		page := get[map[string]any](d, route+before)
		items, _ := page[list].([]any)
		all = append(all, items...)
		next, more := page["next"].(string)
		if !more {
			return all
		}
		before = "&before=" + url.QueryEscape(next)
	}
}

// keyed returns a list of objects by the values of some fields.
func keyed(list any, fields ...string) map[string]any {
	all := map[string]any{}
	for _, item := range list.([]any) {
		var key []any
		for _, name := range fields {
			key = append(key, item.(map[string]any)[name])
		}
		all[fmt.Sprint(key)] = item
	}
	return all
}

var lastDay = time.Now().AddDate(0, 0, 2).Format(time.DateOnly)

// sayAll asks for all that d has stored.
func (d daemon) sayAll() answers {
	d.t.Helper()
	// An entry that still waits in a spool has no id yet.
	said := answers{"/api/timeline": without(d.whole("/api/timeline?limit=500", "entries"), "id")}
	stats := get[map[string]any](d, "/api/stats?from=2025-01-01&to="+lastDay)
	stats["projects"] = keyed(stats["projects"], "directory") // their order goes by the timeline
	said["/api/stats"] = stats
	for _, route := range []string{"/api/groups", "/api/devices", "/api/workspaces"} {
		said[route] = get[any](d, route)
	}
	said["totals"] = keyed(get[map[string]any](d, "/api/agents")["clients"], "client")
	for _, word := range []string{"invoice", "mock", "after", "migration"} {
		hits := d.whole("/api/search?limit=50&q="+word, "results")
		said["/api/search?q="+word] = keyed(hits, "session_id", "message_id")
	}
	var ids []string
	for lists := []string{"", "&archived=true"}; len(lists) > 0; lists = lists[1:] {
		for _, s := range d.whole("/api/agents?limit=100"+lists[0], "sessions") {
			id := s.(map[string]any)["id"].(string)
			route := "/api/agents/" + id
			ids, lists, said[route] = append(ids, id), append(lists, "&parent="+id), s
			for _, part := range []string{"messages", "calls", "answers"} {
				said[route+"/"+part] = d.whole(route+"/"+part+"?limit=100&inherited=true", part)
			}
		}
	}
	slices.Sort(ids)
	said["ids"] = strings.Join(ids, "\n")
	return said
}

// passing are fields that rightly differ. A call's arguments are redacted by today's rules,
// and its message has them whole.
var passing = []string{"last_used_at", "session", "arguments"}

// checkSays compares all that d has stored with want, less the fields that are new or ignored.
func (d daemon) checkSays(want answers, ignored ...string) {
	d.t.Helper()
	said := d.sayAll()
	for _, route := range slices.Sorted(maps.Keys(want)) {
		model := without(within(want[route], want[route]), slices.Concat(passing, ignored)...)
		equal(d.t, route, model, within(said[route], model))
	}
}

// inOriginals leaves out what the user made, and what we saw of running processes.
func (a answers) inOriginals() answers {
	left := answers{}
	for route, answer := range a {
		if slices.Contains([]string{"timeline", "groups", "devices", "workspaces", "answers"}, path.Base(route)) {
			continue
		}
		ignored := []string{"source_missing", "pinned", "group", "archived", "renamed", "pid", "ended_at", "machine", "machine_id"}
		fields, _ := answer.(map[string]any)
		if route == "/api/stats" {
			ignored = append(ignored, "waiting_ms", "working_ms", "waits", "commands", "clients")
		}
		if fields["renamed"] == true {
			ignored = append(ignored, "title")
		}
		if fields["ended_at"] != nil || route == "totals" {
			ignored = append(ignored, "last_seen")
		}
		left[route] = without(within(answer, answer), ignored...)
	}
	maps.DeleteFunc(left["/api/stats"].(map[string]any)["projects"].(map[string]any), func(_ string, project any) bool {
		return gjson.Get(dump(project), "tokens.output").Int() == 0 // only the timeline gave it figures
	})
	return left
}

// without takes some fields out of JSON, at any depth.
func without(value any, fields ...string) any {
	switch v := value.(type) {
	case map[string]any:
		for name := range v {
			without(v[name], fields...)
			if slices.Contains(fields, name) {
				delete(v, name)
			}
		}
	case []any:
		for _, item := range v {
			without(item, fields...)
		}
	}
	return value
}

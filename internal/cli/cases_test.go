package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/client"
	"whowaits/internal/client/clienttest"
	"whowaits/internal/install/doctor"
)

// TestCases serves each folder of testdata/cases, whose README explains the expectations.
func TestCases(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(agenttest.Captures(), "..", "cases", "*", "case.json"))
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(file)
			agenttest.Must(t, err)
			u, id := newUser(t), gjson.GetBytes(text, "session").Str
			agenttest.Must(t, os.CopyFS(u.home, os.DirFS(filepath.Join(filepath.Dir(file), "home"))))
			d := u.startIndexed()
			api := clienttest.Reader{T: t, Client: client.New(d.URL, strings.TrimSpace(u.read("data/token")))}
			for key, want := range gjson.GetBytes(text, "expect").ForEach {
				if diff := cmp.Diff(want.Value(), asJSON(t, u.observe(api, id, key.Str)).Value()); diff != "" {
					t.Errorf("%s (-want +got):\n%s", key.Str, diff)
				}
			}
		})
	}
}

func asJSON(t testing.TB, value any) gjson.Result {
	t.Helper()
	text, err := json.Marshal(value)
	agenttest.Must(t, err)
	return gjson.ParseBytes(text)
}

// observe returns what one key of a case's expectations is about.
func (u user) observe(api clienttest.Reader, id, key string) any {
	switch name, word, _ := strings.Cut(key, ":"); name {
	case "listed":
		return len(api.Sessions().Sessions)
	case "all_prompts":
		prompts := 0
		for _, s := range api.Sessions().Sessions {
			prompts += s.Prompts
		}
		return prompts
	case "search":
		return len(api.Search("q=" + word).Results)
	case "search_prompts":
		return len(api.Search("q="+word, "kind=prompt").Results)
	case "kinds":
		return asJSON(u, api.Messages(id)).Get("messages.#.kind").Value()
	case "call_texts":
		return asJSON(u, api.Messages(id)).Get(`messages.#(kind=="call")#.text`).Value()
	case "show":
		return strings.Contains(u.run(nil, "show --full "+id, 0), word)
	case "doctor":
		report, err := api.Client.Sources(u.Context())
		agenttest.Must(u, err)
		for _, source := range report.Sources {
			for _, check := range source.Checks {
				if check.Name == "Transcripts" && check.State != doctor.OK && check.State != doctor.Absent {
					return check.Detail
				}
			}
		}
		return "ok"
	default:
		return asJSON(u, api.Session(id)).Get(key).Value()
	}
}

package qwen

import (
	"path/filepath"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestTheSettingThatMovesTranscripts(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write(".qwen/usage_record.jsonl", agenttest.Line(agenttest.Object{"project": home.Path("shop")}), agenttest.Line(agenttest.Object{"project": home.Path("other")}))
	home.Write(".qwen/trustedFolders.json", agenttest.Line(agenttest.Object{home.Path("blog"): "TRUST_FOLDER", home.Path("shop"): "TRUST_FOLDER"}))
	home.Write("shop/.out/projects/p/chats/a.jsonl")
	home.Write("blog/.out/projects/p/chats/a.jsonl")
	for _, tc := range []struct {
		setting any
		runtime string
		want    []string
	}{
		{"", "", []string{".qwen"}},
		{7, "", []string{".qwen"}},
		{"~/.qwen/", "", []string{".qwen"}},
		{home.Path("out"), "", []string{"out", ".qwen"}},
		{`~\out`, "", []string{"out", ".qwen"}},
		{"$HOME/${DISK}/$UNSET", "", []string{"big/$UNSET", ".qwen"}},
		{".out", "", []string{"blog/.out", "shop/.out", ".qwen"}},
		{"~/out", "~/run", []string{"run"}},
	} {
		home.Write(".qwen/settings.json", "\uFEFF// mine\n", agenttest.Line(agenttest.Object{"advanced": agenttest.Object{"runtimeOutputDir": tc.setting}}))
		env := home.Env()
		env.Getenv = func(name string) string {
			return map[string]string{"DISK": "big", "QWEN_RUNTIME_DIR": tc.runtime}[name]
		}
		var got, want []string
		for _, l := range New(env).Logs {
			got = append(got, l.Root)
		}
		for _, folder := range tc.want {
			want = append(want, filepath.Join(home.Path(folder), "projects"))
		}
		agenttest.Equal(t, "the folders", got, want)
	}
}

package version

import (
	"runtime/debug"
	"testing"
)

func TestDescribe(t *testing.T) {
	checkout := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "2249c60642176149a850f6972c3f0e8ab1725699"},
			{Key: "vcs.time", Value: "2026-12-31T07:33:06Z"},
			{Key: "vcs.modified", Value: modified},
		}
	}
	for _, tc := range []struct {
		name, module string
		settings     []debug.BuildSetting
		want         string
	}{
		{"a tag", "v0.1.0", checkout("false"), "0.1.0"},
		{"edits to a tag", "v0.1.0+dirty", checkout("true"), "0.1.0+dirty"},
		{"no tag yet", "v0.0.0-20261231073306-2249c6064217", checkout("false"), "2249c6064217 (2026-12-31)"},
		{"edits after a tag", "v0.1.1-0.20261231073306-2249c6064217+dirty", checkout("true"), "2249c6064217+dirty (2026-12-31)"},
		{"a commit with no module version", "(devel)", checkout("false"), "2249c6064217 (2026-12-31)"},
		{"a module with no checkout", "v0.1.0", nil, "0.1.0"},
		{"nothing recorded", "(devel)", nil, "devel"},
	} {
		if got := describe(&debug.BuildInfo{Main: debug.Module{Version: tc.module}, Settings: tc.settings}); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

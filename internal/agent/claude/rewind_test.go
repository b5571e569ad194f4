package claude_test

import (
	"strings"
	"testing"
)

func TestARewindIsMarked(t *testing.T) {
	c := newSession()
	user := func(uuid string, parent any, content any) string {
		return userWith(c, content, object{"uuid": uuid, "parentUuid": parent})
	}
	typed := func(uuid string, parent any, content string) string {
		return userWith(c, content, object{"uuid": uuid, "parentUuid": parent, "promptSource": "typed"})
	}
	caveat := userWith(c, "<local-command-caveat>x</local-command-caveat>", object{"uuid": "c", "parentUuid": "end1", "isMeta": true})
	compacted := c.Record("system", object{"subtype": "compact_boundary", "parentUuid": nil})
	const rewound, again = "notice: Conversation rewound | ", "start | prompt: again"
	for name, test := range map[string]struct {
		want  string
		lines []string
	}{
		"to the last prompt":  {rewound + again, []string{typed("3", "end1", "again")}},
		"to the first prompt": {rewound + again, []string{typed("3", nil, "again")}},
		"twice to one place":  {rewound + again + " | " + rewound + again, []string{typed("3", "end1", "again"), typed("4", "end1", "again")}},
		"before a command": {
			rewound + "notice: /model | " + again, []string{caveat, user("m", "c", local("model")), typed("3", "m", "again")},
		},

		"the next prompt":          {again, []string{typed("3", "end2", "again")}},
		"after a lost line":        {again, []string{typed("3", "lost", "again")}},
		"after a compaction":       {again, []string{compacted, typed("3", "end1", "again")}},
		"an older version's start": {again, []string{user("3", nil, "again")}},
		"a line written again":     {"start | prompt: two", []string{typed("2", "end1", "two")}},
		"a late interrupt":         {"notice: Interrupted by the user", []string{user("3", "end1", "[Request interrupted by user]")}},
		"a late hook":              {"", []string{c.Record("system", object{"subtype": "stop_hook_summary", "parentUuid": "end1"})}},
	} {
		before := []string{typed("1", nil, "one"), c.Reply("ok"), typed("2", "end1", "two"), c.Reply("ok")}
		got := outline(t, append(before, test.lines...)...)[len(outline(t, before...)):]
		if got := strings.Join(got, " | "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

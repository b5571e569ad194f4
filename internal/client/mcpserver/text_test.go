package mcpserver

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"whowaits/internal/server/wire"
)

func FuzzQuoting(f *testing.F) {
	f.Add("one\r\n\x1b[1mtwo\u2028\"three\" token=x", 2)
	f.Add(strings.Repeat("好\n", 100), 0)
	f.Fuzz(func(t *testing.T, text string, offset int) {
		text, offset = strings.ToValidUTF8(text, "?"), max(offset, 0)
		if q := quoted(text, 40); len(q) > 42 || !utf8.ValidString(q) || strings.ContainsFunc(q, unicode.IsControl) || strings.Count(q, `"`) > 2 {
			t.Errorf("quoted gave %q", q)
		}
		out, next := block(text, offset, 40)
		if len(out) > 48 || next != 0 && next <= offset {
			t.Errorf("block gave %q, and %d to go on from", out, next)
		}
		for row := range strings.Lines(out) {
			if !strings.HasPrefix(row, "> ") {
				t.Errorf("%q is not quoted", row)
			}
		}
	})
}

func TestTheLongestHitsFitAnAnswer(t *testing.T) {
	long := strings.Repeat("x ", 5000)
	hit := (&call{}).heading(long, long, long, long+"x", long, long) + "#1000000 tool_output " + name(long, nameBytes) +
		" 2026-03-01 12:00, near offset 10000000\n" + excerpt(long) + "\n"
	if size := len(notice) + maxHits*len(hit); size > bodyBytes {
		t.Errorf("%d hits can take %d bytes", maxHits, size)
	}
}

func TestAPageAlwaysHasItsFocus(t *testing.T) {
	long := strings.Repeat("\n", 9000) + "x"
	earlier := wire.MessagePage{Messages: []wire.Message{{ID: 3, Kind: "reply", Text: long}, {ID: 2, Kind: "reply", Text: long}, {ID: 1, Kind: "reply", Text: long}}}
	later := wire.MessagePage{Messages: []wire.Message{{ID: 4, Kind: "result", Text: long}}}
	if text := page(earlier, later, 4, 0, 8000); !strings.Contains(text, "#4 result") || !strings.HasSuffix(text, "before=2. That is the last message.") {
		t.Errorf("got %q", text)
	}
}

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "03-10 10:30", "3d": "03-07 12:00", "2026-03-01": "03-01 00:00", "2026-03-01 13:05": "03-01 13:05",
		"2026-03-01T13:05:00Z": "03-01 14:05", "-2h": "", "2027-01-01": "", "d": "", "12": "",
	} {
		got := ""
		if at, err := parseSince(text, now); err == nil {
			got = at.In(now.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

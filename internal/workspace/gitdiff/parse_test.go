package gitdiff

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParse(f *testing.F) {
	f.Add(":100644 100644 1a 00 R090\x00old\x00new\x00:000000 100644 00 00 A\x00a\tb\x001\t0\t\x00old\x00new\x00-\t-\ta\tb\x00")
	f.Add("diff --git a/a b/a\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@ f\n-a\r\n\\ No newline at end of file\ndiff --git a/a b/a\n@@ -0,0 +1 @@\n+\xff\n")
	f.Add("core.bare\x00core.eol\nlf\x00")
	f.Fuzz(func(t *testing.T, out string) {
		parseSettings(out)
		for _, d := range parseDifferences(out) {
			if strings.Contains(d.path+d.oldPath, "\x00") {
				t.Errorf("a path spans fields: %+v", d)
			}
		}
		for _, h := range parsePatch(out) {
			for line := range strings.Lines(h.Lines) {
				if !strings.ContainsAny(line[:1], "+- ") || !strings.HasSuffix(line, "\n") || !utf8.ValidString(line) {
					t.Errorf("got the line %q", line)
				}
			}
		}
	})
}

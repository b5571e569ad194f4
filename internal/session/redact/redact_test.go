package redact

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestText(t *testing.T) {
	key := strings.Repeat("a1B2", 9)
	for text, want := range map[string]string{
		"export KEY=sk-ant-" + key + " && run":            "export KEY=[redacted] && run",
		`line\nghp_` + key:                                `line\n[redacted]`,
		"curl -H 'Authorization: Bearer " + key + "' url": "curl -H 'Authorization: Bearer [redacted]' url",
		"psql postgres://app:p@ss@db/shop":                "psql postgres://app:[redacted]@db/shop",
		`{"password":"two words","user":"app"}`:           `{"password":[redacted],"user":"app"}`,
		`{"command":"DB_PASSWORD=\"two words\" make"}`:    `{"command":"DB_PASSWORD=[redacted] make"}`,
		"deploy --api-key hunter2 --fast":                 "deploy --api-key [redacted] --fast",
		"a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE":        "a\n[redacted]",
		`{"password":"[redacted]"} token=[redacted]`:      `{"password":[redacted]} token=[redacted]`,
		"risk-assessment-for-the-quarter, max_tokens: 5":  "risk-assessment-for-the-quarter, max_tokens: 5",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzCutLeavesNoStump(f *testing.F) {
	f.Add("echo", uint16(90))
	f.Add("token="+strings.Repeat("x", 4180), uint16(0)) // hiding it pulls later text into view
	f.Fuzz(func(t *testing.T, before string, gap uint16) {
		if strings.Contains(before, "ghp_") {
			return
		}
		text := before + strings.Repeat(" ", int(gap)+1) + "ghp_" + strings.Repeat("A", 36) + strings.Repeat(" ", 9000)
		if got := Cut(text, 100); strings.Contains(got, "ghp_") {
			t.Errorf("part of the secret shows: %q", got)
		}
	})
}

// pieces are the starts of secrets, and so the worst that a text can repeat.
var pieces = []string{
	"key=", "pass:", "token ", `password="`, "token: a ", "password: |\n", "<password>", "key:[", "a_", "sk-", "sk-a.", "eyJ", "://a:", `\`, `\"`, `\u0022`, "-",
	"mysql ", "mysql -p", "mysql curl zip ", `"mysql",`, "a/mysql ", "machine a login b password ", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----\n",
	"password=,", "DB_PASS=$A,", "token: '''",
}

func TestTimeIsLinear(t *testing.T) {
	fastest := func(text string) time.Duration {
		best := time.Hour
		for range 2 {
			start := time.Now()
			Text(text)
			best = min(best, time.Since(start))
		}
		return best
	}
	for _, piece := range pieces {
		text := strings.Repeat(piece, (2<<10)/len(piece))
		// Sixteen times the text would take 256 times as long if the time were quadratic.
		short, long := fastest(text), fastest(strings.Repeat(text, 16))
		if long > 100*short+200*time.Millisecond {
			t.Errorf("%q took %v for 2 KB and %v for 32 KB", piece, short, long)
		}
	}
}

func FuzzTextOnlyHides(f *testing.F) {
	for _, piece := range pieces {
		f.Add(piece + "a1 " + piece)
	}
	f.Add("const pw: &str = r#\"a\"#; <add key=\"Pwd\" value='b'/> ;PWD={c} --token d\r\nsshpass -p'e'")
	f.Fuzz(func(t *testing.T, text string) {
		for _, secret := range find(text, escapeDepth) {
			if secret.start < 0 || secret.start >= secret.end || secret.end > len(text) {
				t.Fatalf("%q has a secret at %v", text, secret)
			}
		}
		got := Text(text + "\nDB_PASS=" + generated)
		if strings.Count(got, generated) > strings.Count(text, generated) {
			t.Errorf("a secret shows after %q: %q", text, got)
		}
		if utf8.ValidString(text) && !strings.Contains(text, "\x1b") && !utf8.ValidString(got) {
			t.Errorf("a character of %q was split: %q", text, got)
		}
	})
}

func BenchmarkText(b *testing.B) {
	text := strings.Repeat("func (s *Store) Get(ctx context.Context, key string) (Item, error) {\n"+
		"\trow := s.db.QueryRowContext(ctx, \"SELECT value FROM items WHERE id = ?\", id)\n"+
		"\t// The caller has checked the token, so a missing row is not an error.\n}\n", 500)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Text(text)
	}
}

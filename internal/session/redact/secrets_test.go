package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSecretsOfTranscripts(t *testing.T) {
	const secret = "Zq7Xw9Kp2Lm4Nv6Rt8Yb1Hc3Jd5Fg0SaZq7Xw9Kp"
	forms := []string{
		"sk-ant-api03-§", "sk-proj-§", "sk-or-v1-§", "AIza§", "xai-§", "gsk_§", "ya29.§", "github_pat_§", "whsec_§", "xapp-1-§",
		"pypi-AgE§", "hvs.§", "url?next=a%3Dghp_§", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§",
		"Authorization: Basic §", "Authorization: §", "x-api-key: §", "Cookie: theme=dark; sid=§", "curl -u admin:§ https://example.com",
		"     3\tSTRIPE_KEY=§", "+DB_PASS=a&b;§", "SECRET_KEY_BASE=§", `MYSQL_PWD="a §"`, "aws_secret_access_key = §", "//npm/:_authToken=§",
		`password := "§"`, `'password' => '§'`, `if password == "§"`, `env["API_TOKEN"] = "§"`, "AccountKey=§==;",
		"- name: DB_PASSWORD\n  value: §", "redis://:§@cache", "https://hooks.slack.com/services/T0/B0/§", "get?a=1&X-Amz-Signature=§",
		"-----BEGIN PGP PRIVATE KEY BLOCK-----\n§\n-----END PGP PRIVATE KEY BLOCK-----",
		"\x1b[01;31m\x1b[Kghp_\x1b[m\x1b[K§", "\x1b[1mpassword\x1b[0m: \x1b[32m§\x1b[0m",
	}
	for _, form := range forms {
		text := "before\n" + strings.ReplaceAll(form, "§", secret) + "\nafter"
		encoded, _ := json.Marshal(map[string]string{"content": text})
		hidden := JSON(string(encoded))
		if !json.Valid([]byte(hidden)) {
			t.Errorf("%q left broken JSON: %s", form, hidden)
		}
		// Tool output may be JSON too, and is read as text.
		for _, got := range []string{Text(text), hidden, Text(strings.ReplaceAll(string(encoded), `\u0026`, "&"))} {
			if strings.Contains(got, secret[:8]) || !strings.Contains(got, "before") || !strings.Contains(got, "after") {
				t.Errorf("%q became %q", form, got)
			}
		}
	}
}

func TestTextLeavesTheRest(t *testing.T) {
	for _, text := range []string{
		"PWD=/src/shop", "PASSWORD=\nDEBUG=1", "\x1b[32mok\x1b[0m 12 tokens", "http://localhost:3000/a@b", "commit 7d0b95e77ba58dcc614cdc21b9613f5a223",
		"-----BEGIN PUBLIC KEY-----\nMIIB", "task-runner-configuration-file",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestJSON(t *testing.T) {
	got := JSON(`{"a": 1e999, "token" : 1234, "credentials": {"u": ["x", true]}, "env": {"MAPS_KEY": "k"}, "argv": ["--token", "t", "<b>"]}`)
	want := `{"a": 1e999, "token" : "[redacted]", "credentials": {"u": ["[redacted]", true]}, "env": {"MAPS_KEY": "[redacted]"}, ` +
		`"argv": ["--token", "[redacted]", "<b>"]}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestJSONReadsValuesInTheirPlace(t *testing.T) {
	for _, sample := range []string{
		`{"argv": ["mysql", "-u", "app", "-p«hunter2»", "shop"], "next": ["-pretty"]}`,
		`{"command": "/usr/bin/sshpass", "args": ["-p", "«hunter2»", "ssh", "-p", "22"]}`,
		`{"auths": {"registry.example": {"auth": "«YXBwOmh1bnRlcjI=»"}}, "auth": "none"}`,
		`[{"name": "DB_PASS", "value": "«hunter2»"}, {"name": "DB_HOST", "value": "db"}]`,
		`{"pass": "«hunter2»", "pwd": "/src/shop", "key": "Enter", "PRIMARY_KEY": "id", "args": ["--token=«t»", "run"]}`,
	} {
		text, want := marked(sample)
		if got := JSON(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func FuzzJSONStaysValid(f *testing.F) {
	f.Add(`{"password":{"a":[1,"\u001b[1m"]},"token=x":"secret: \"y\""}`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := JSON(text); json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
			t.Errorf("JSON(%q) = %q", text, got)
		}
	})
}

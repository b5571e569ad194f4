//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/auth"
)

// prompt writes the transcript of a Claude Code session that has one prompt, and then more lines.
func (w *world) prompt(id, text string, more ...string) {
	w.t.Helper()
	line, err := json.Marshal(map[string]any{
		"type": "user", "uuid": id, "sessionId": id, "cwd": w.project, "timestamp": time.Now(),
		"message": map[string]any{"role": "user", "content": text},
	})
	check(w.t, err)
	w.write(".claude/projects/shop/"+id+".jsonl", strings.Join(append([]string{string(line)}, more...), "\n")+"\n")
}

// logOf stops a daemon, and returns the messages of its JSON log. Nothing that it printed may hold a secret.
func logOf(d daemon, secrets ...string) (messages []string) {
	d.t.Helper()
	d.stop(syscall.SIGTERM)
	printed := d.Stdout.String() + d.Stderr.String()
	for _, secret := range append(secrets, "planted", "pair=", harness.Token) {
		if strings.Contains(printed, secret) {
			d.t.Errorf("the daemon printed %q", secret)
		}
	}
	for line := range strings.Lines(d.Stderr.String()) {
		var entry struct{ Msg string }
		check(d.t, json.Unmarshal([]byte(line), &entry))
		messages = append(messages, entry.Msg)
	}
	return messages
}

func TestTheLogHoldsNoSecretAndNoPoll(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	notified := make(chan bool, 100)
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "planted-refusal", http.StatusForbidden)
		notified <- true
	}))
	defer refusing.Close()
	w.env = append(w.env, "WHOWAITS_LOG_LEVEL=debug", "WHOWAITS_LOG_FORMAT=json", "WHOWAITS_NTFY_TOKEN=planted-token",
		"WHOWAITS_NTFY_URL="+refusing.URL+"/planted-topic", "WHOWAITS_WEBHOOK_URL="+refusing.URL+"/planted-path")
	w.prompt("asker", "planted-prompt", `{"type":"user","message":{"content":"planted-damage`)
	d := w.start("--no-link", "--notify-grace=0s", "--workspace", w.project, "--agent", `sh -c "echo planted-output; echo planted-complaint >&2; exit 3"`).indexed()
	w.wait("asker", "planted-title", 0)
	d.awaitStatus("asker", "blocked permission")
	eventually(t, func() string { return difference("whether both channels were tried", true, len(notified) >= 2) })

	var device struct{ Bearer string }
	pairing, err := d.NewPairing(t.Context(), auth.Operator)
	check(t, err)
	check(t, d.Post(t.Context(), "/pair", fmt.Sprintf(`{"code":%q}`, pairing.Code), &device))
	for _, path := range []string{"/pair", "/session", "/api/agents/asker/reply", "/api/agents/asker/answer"} {
		for _, body := range []string{`{"code":"planted-code"}`, `{"text":"planted-reply"}`, `{"planted-syntax`} {
			equal(t, "whether "+path+" refuses "+body, true, d.Post(t.Context(), path, body, nil) != nil)
		}
	}
	const polls = 20
	for range polls {
		for _, path := range []string{"/api/live", "/metrics", "/timeline", "/api/search?q=planted", workspacePath(w.project) + "/sessions/live-state"} {
			check(t, d.As(device.Bearer).Get(t.Context(), path, nil))
			equal(t, "a stranger's status", http.StatusUnauthorized, statusOf(d.As("planted-guess").Get(t.Context(), path, nil)))
		}
	}
	messages := logOf(d, pairing.Code, device.Bearer)
	mentions(t, dump(messages), "started", "skipped lines", "a hosted agent ended")
	if len(messages) >= polls {
		t.Errorf("the log grows with the polls: %q", messages)
	}

	refusing.Close() // its port now stands for a database that is away
	w.env = append(w.env, "WHOWAITS_DB=postgres://me:planted-password@"+refusing.Listener.Addr().String()+"/history")
	d = w.start("--no-link", "--data", w.data)
	equal(t, "the history's status", http.StatusServiceUnavailable, statusOf(d.Get(t.Context(), "/api/agents", nil)))
	mentions(t, dump(logOf(d)), "starting without the history")
}

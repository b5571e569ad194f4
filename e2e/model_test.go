//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

// A model is the scripted stand-in for the model APIs. A tag in a prompt, such as
// [tool], picks its answer; testdata/tools/mock-model.mjs lists them.
type model struct {
	t   *testing.T
	url string
	log string
}

func (w *world) startModel(node string) *model {
	w.t.Helper()
	m := &model{t: w.t, log: filepath.Join(w.dir, "model.jsonl")}
	script := filepath.Join(root, "testdata", "tools", "mock-model.mjs")
	p, err := harness.Start(w.command(context.Background(), node, script, "--port", "0", "--log", m.log))
	check(w.t, err)
	w.t.Cleanup(func() { p.Stop(os.Kill) })

	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	line, err := p.AwaitOutput(ctx, regexp.MustCompile(`http://.*\n`))
	check(w.t, err)
	m.url = strings.TrimSpace(line)
	return m
}

// release lets the model finish its reply to a [held] prompt, once it has one.
func (m *model) release() {
	m.t.Helper()
	eventually(m.t, func() string {
		if err := harness.NewClient(m.url, "").Post(m.t.Context(), "/release", "", nil); err != nil {
			return err.Error()
		}
		return ""
	})
}

// awaitScript waits until the model has had a request that picks this script.
func (m *model) awaitScript(script string) {
	m.t.Helper()
	eventually(m.t, func() string {
		if log, _ := os.ReadFile(m.log); !bytes.Contains(log, []byte(`"script":"`+script+`"`)) {
			return "the model has had no request for " + script
		}
		return ""
	})
}

// sentBefore returns the earlier prompts that the model was sent with this one.
func (m *model) sentBefore(prompt string) (earlier []string) {
	m.t.Helper()
	log, err := os.ReadFile(m.log)
	check(m.t, err)
	for line := range bytes.Lines(log) {
		var request struct {
			Script, Prompt string
			Earlier        []string
		}
		check(m.t, json.Unmarshal(line, &request))
		if request.Script != "side" && strings.TrimSpace(request.Prompt) == prompt {
			earlier = request.Earlier
		}
	}
	return earlier
}

// spent sums the usage that the model reported while answering these prompts. It
// is an account of the tokens that owes nothing to any transcript.
func (m *model) spent(prompts ...string) wire.Tokens {
	m.t.Helper()
	log, err := os.ReadFile(m.log)
	check(m.t, err)
	var sum wire.Tokens
	for line := range bytes.Lines(log) {
		var request struct {
			Script, Prompt string
			Usage          struct{ Input, Output, CacheRead, CacheWrite int64 }
		}
		check(m.t, json.Unmarshal(line, &request))
		if request.Script != "side" && slices.Contains(prompts, strings.TrimSpace(request.Prompt)) {
			sum.Input += request.Usage.Input
			sum.Output += request.Usage.Output
			sum.CacheRead += request.Usage.CacheRead
			sum.CacheWrite += request.Usage.CacheWrite
		}
	}
	return sum
}

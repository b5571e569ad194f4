//go:build e2e

package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"whowaits/internal/server/wire"
)

// These stand for a system prompt and a credential. Each is one word that no redaction knows.
const systemWord, credentialWord = "zebrafinch", "pangolin"

// plantSecrets gives the world the recordings of Copilot CLI, Pi and Cline, with a word of our
// own in each system prompt, and the files in which those agents keep credentials.
func (w *world) plantSecrets() {
	w.t.Helper()
	w.copyCaptures("pi")
	for from, to := range map[string]string{
		"copilot/testdata/captured/.copilot": ".copilot", "copilot/testdata/recorded/.copilot": ".copilot",
		"cline/testdata/captured": ".cline/data/sessions", "cline/testdata/recorded": ".cline/data/sessions",
		"pi/testdata": ".pi/agent/sessions/--shop--",
	} {
		check(w.t, os.CopyFS(filepath.Join(w.home, to), os.DirFS(filepath.Join(root, "internal", "agent", from))))
	}
	for _, folder := range []string{".copilot", ".pi", ".cline"} {
		planted := false
		check(w.t, filepath.WalkDir(filepath.Join(w.home, folder), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content := bytes.ReplaceAll(readFile(w.t, path), []byte("[vendor text removed]"), []byte("Be a "+systemWord))
			planted = planted || strings.HasPrefix(filepath.Ext(path), ".json") && bytes.Contains(content, []byte(systemWord))
			return os.WriteFile(path, content, 0o600)
		}))
		equal(w.t, "a system prompt in "+folder, true, planted)
	}
	for name, content := range map[string]string{
		".copilot/config.json":                `{"copilotTokens":{"https://github.com:dev":%q}}`,
		".pi/agent/auth.json":                 `{"anthropic":{"type":"api_key","key":%q}}`,
		".pi/agent/models.json":               `{"providers":{"mock":{"apiKey":%q}}}`,
		".cline/data/settings/providers.json": `{"providers":{"anthropic":{"settings":{"apiKey":%q}}}}`,
		".cline/data/secrets.json":            `{"apiKey":%q}`,
	} {
		w.write(name, fmt.Sprintf(content, credentialWord))
	}
}

func unzipped(t *testing.T, packed string) string {
	t.Helper()
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	check(t, err)
	var all strings.Builder
	for _, f := range archive.File {
		entry, err := f.Open()
		check(t, err)
		_, err = io.Copy(&all, entry)
		check(t, err)
	}
	return all.String()
}

// Only an original, which is the agent's own file and needs an operator, may hold a system prompt.
func TestNoCommandShowsASystemPromptOrACredential(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.plantSecrets()
	d := w.serve()
	clean := func(what, text string) string {
		t.Helper()
		if strings.Contains(text, systemWord) || strings.Contains(text, credentialWord) {
			t.Errorf("%s shows a secret:\n%s", what, text)
		}
		return text
	}
	run := func(args ...string) string { return clean(strings.Join(args, " "), w.cli(args...)) }
	tools, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.CommandTransport{Command: w.command(t.Context(), binary, "mcp", "--data", w.data)}, nil)
	check(t, err)
	defer tools.Close()
	call := func(tool string, args map[string]any) string {
		result, err := tools.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
		check(t, err)
		equal(t, tool+" failed: "+dump(result), false, result.IsError)
		return dump(result)
	}

	sessions := d.api().Sessions().Sessions
	for i := 0; i < len(sessions); i++ {
		id := sessions[i].ID
		sessions = append(sessions, d.api().Sessions("parent="+id).Sessions...)
		for _, args := range [][]string{
			{"show", "--full"}, {"export", "--format", "md"}, {"export", "--format", "json"}, {"export", "--format", "html"},
		} {
			mentions(t, run(append(args, id)...), id)
		}
		run("changes", id)
		mentions(t, clean("read_session", call("read_session", map[string]any{"session_id": id})), id)
		originals := w.cli("export", id, "--format", "original") + unzipped(t, w.cli("export", id, "--format", "zip"))
		equal(t, "a credential in the originals of "+id, false, strings.Contains(originals, credentialWord))
	}

	mentions(t, run("history", "--json"), "copilot", `"pi"`, "cline")
	mentions(t, run("usage", "--by", "model"), "claude-sonnet-4-5")
	all := map[string]bool{"copilot": true, "pi": true, "cline": true}
	for word, want := range map[string]map[string]bool{"vouchers": all, systemWord: {}, credentialWord: {}} {
		found := map[string]bool{}
		for _, hit := range cliJSON[wire.SearchPage](w, "search", word).Results {
			found[*d.api().Session(hit.SessionID).Client] = true
		}
		equal(t, "whose sessions have "+word, want, found)
		answer := call("search_sessions", map[string]any{"query": word})
		equal(t, "MCP finds a session with "+word, len(want) > 0, slices.ContainsFunc(sessions, func(s wire.Session) bool { return strings.Contains(answer, s.ID) }))
	}
	doctor := w.run(binary, "doctor", "--data", w.data)
	mentions(t, clean("doctor", doctor.stdout+doctor.stderr), "Transcripts: ")
	d.stop(syscall.SIGTERM)
	clean("the daemon", d.Stdout.String()+d.Stderr.String())
}

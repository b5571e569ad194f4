package all

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
)

// mayName matches the files that may name any agent: tests, the demo, the list of
// agents, the header names that the workspace API's SDK fixes, and the generated prices of models.
var mayName = regexp.MustCompile(`_test\.go$|test/|/testdata/|\.test\.ts$|/fixtures\.ts$|\.png$|` +
	`^internal/(demo/|cli/demo\.go|agent/all/all\.go|server/workspaces/headers\.go|history/cost/table\.json)`)

var commentLine = regexp.MustCompile(`(?m)^\s*(//|/\*|\* |# |-- ).*`)

// code returns a file's text with no comments.
func code(path string, text []byte) string {
	if !strings.HasSuffix(path, ".go") {
		return commentLine.ReplaceAllString(string(text), "")
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile(path, -1, len(text)), text, nil, 0)
	var words []string
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		words = append(words, literal)
	}
	return commentLine.ReplaceAllString(strings.Join(words, "\n"), "") // a script in a literal has comments too
}

// insideWords has the names that ordinary words contain, as "api" and "decline" do.
var insideWords = []string{"pi", "cline"}

// word matches a word of prose, or of an identifier in any case.
var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// names reports whether a line of code has the agent's name or label in it.
func names(line string, a agent.Agent) bool {
	lower := strings.ToLower(line)
	if !strings.Contains(lower, a.Name) && !strings.Contains(lower, strings.ToLower(a.Label)) {
		return false
	}
	isName := func(w string) bool { return strings.EqualFold(w, a.Name) }
	return !slices.Contains(insideWords, a.Name) || slices.ContainsFunc(word.FindAllString(line, -1), isName)
}

func TestAShortNameCountsOnlyAsAWord(t *testing.T) {
	pi, cline := agent.Agent{Name: "pi", Label: "Pi"}, agent.Agent{Name: "cline", Label: "Cline"}
	for line, want := range map[string]bool{
		`"pi"`: true, `".pi/agent"`: true, "isPi": true, "piHome": true, "PI_OFFLINE": true, "Ask Pi.": true, "fromCline": true,
		"api": false, "pid": false, "PID": false, "openAPI": false, "Pin": false, "decline": false, "DECLINED": false,
	} {
		agenttest.Equal(t, line, names(line, pi) || names(line, cline), want)
	}
}

func TestOnlyItsOwnFolderNamesAnAgent(t *testing.T) {
	root, read := os.DirFS("../../.."), 0
	for _, top := range []string{"cmd", "internal", "web/src"} {
		agenttest.Must(t, fs.WalkDir(root, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || mayName.MatchString(path) {
				return err
			}
			text, err := fs.ReadFile(root, path)
			read++
			for _, line := range slices.Compact(slices.Sorted(strings.Lines(code(path, text)))) {
				for _, a := range known() {
					if names(line, a) && !strings.HasPrefix(path, "internal/agent/"+a.Name+"/") {
						t.Errorf("%s names %s; put what it needs in agent.Agent: %s", path, a.Label, strings.TrimSpace(line))
					}
				}
			}
			return err
		}))
	}
	if read < 100 {
		t.Errorf("only %d files were read", read)
	}
}

func TestExtensionsAreFoundInEachAgentsForm(t *testing.T) {
	for _, c := range []struct {
		extension  agent.Extension
		meta, want string
	}{
		{agent.ToolName, `{"claudeCode":{"toolName":"Bash"}}`, `"Bash"`},
		{agent.Questions, `{"qwenInteractionKind":"user_question","qwenQuestions":[1]}`, `[1]`},
		{agent.Questions, `{"qwenInteractionKind":"other","qwenQuestions":[1]}`, ``},
		{agent.TurnFailed, `{"codex":{"threadStatus":{"type":"systemError"}}}`, `"systemError"`},
		{agent.TurnFailed, `{"codex":{"threadStatus":{"type":"idle"}}}`, ``},
		{agent.TurnFailed, `{}`, ``},
		{agent.BranchPoint, `{"qwen.branchPoint":{}}`, `{}`},
	} {
		found := Extension(gjson.Parse(`{"_meta":`+c.meta+`}`), c.extension)
		agenttest.Equal(t, c.meta, []any{found.Raw, found.Exists()}, []any{c.want, c.want != ""})
	}
}

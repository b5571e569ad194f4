package gemini

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func hashedChat(directory, name string) string {
	return fmt.Sprintf(".gemini/tmp/%x/chats/session-%s.json", sha256.Sum256([]byte(directory)), name)
}

func saying(text string) string {
	return agenttest.Line(agenttest.Object{"sessionId": "g", "messages": []agenttest.Object{{"type": "user", "content": text}}})
}

func TestTheDirectoryOfAHashedFolder(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Dir, _ = filepath.EvalSymlinks(home.Dir)
	home.Write(".gemini/projects.json", `{"projects": {"/src/listed/deep": "deep"}}`)
	home.Write(".gemini/trustedFolders.json", `{"/src/trusted": "TRUST_FOLDER"}`)
	home.Write(".gemini/tmp/marked/.project_root", "/src/marked\n")
	home.Write("private/a/b c/file")
	home.Write("elsewhere/linked/file")
	agenttest.Must(t, os.Symlink(home.Path("elsewhere"), home.Path("link")))
	home.Write(hashedChat("/src/sibling", "other"), saying("Read /src/sibling/a.go"))
	known := newProjects(home.Path(".gemini"), []string{"/src/excluded", home.Path("private"), home.Path("link")})

	for directory, text := range map[string]string{
		"/src/listed/deep": "", "/src/listed": "", "/src/trusted": "", "/src/marked": "", "/src/excluded": "", "/src/sibling": "",
		home.Dir: "", home.Path("private/a/b c"): "", home.Path("elsewhere/linked"): "",
		"/src/excluded/gone": "Look:\n/src/excluded/gone/lib/a.go",
		"/src/my café (old)": `cp /etc/hosts "/src/my café (old)"`,
		"/src/sentence":      "It is in /src/sentence.",
		"/src/url":           "file:///src/url/a.go",
		`C:\src\new`:         `Read C:\src\new\a.go`,
	} {
		home.Write(hashedChat(directory, "g"), saying(text))
		agenttest.Equal(t, "the directory", known.directoryOf(home.Path(hashedChat(directory, "g"))), directory)
	}
	agenttest.Equal(t, "of a folder that has lost its mark", known.directoryOf(home.Path(".gemini/tmp/deep/chats/session-g.jsonl")), "/src/listed/deep")

	unknown := hashedChat("/src/unknown", "g")
	home.Write(unknown, saying("Read /src/unknowns/a.go and /src/marked/b.go"))
	agenttest.Equal(t, "with no path that matches", known.directoryOf(home.Path(unknown)), "")
	home.Write(unknown, saying("Read /src/unknown/a.go"))
	agenttest.Equal(t, "once one is mentioned", known.directoryOf(home.Path(unknown)), "/src/unknown")

	later := home.Path("private/made later")
	home.Write("private/made later/file")
	home.Write(hashedChat(later, "g"), saying(""))
	agenttest.Equal(t, "of a new folder", known.directoryOf(home.Path(hashedChat(later, "g"))), later)
}

func FuzzMentioned(f *testing.F) {
	for _, seed := range []string{"/", "C:", `C:\\`, "/a", `"\/src\/shop"`, strings.Repeat("/a ", 1000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := mentioned(text, sha256.Sum256([]byte("/src/shop"))); got != "" && got != "/src/shop" {
			t.Errorf("found %q", got)
		}
	})
}

package daemon

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADaemonPublishesItsExclusionsAndClearsTheHooksFiles(t *testing.T) {
	r := newRig(t).start()
	r.fireHook("UserPromptSubmit", `"cwd":"/src/client",`)
	id, decision := r.waitingHook()
	holding := func(folder, text string) (n int) {
		files, err := filepath.Glob(r.Path(".local/share/whowaits/" + folder))
		must(t, err)
		for _, file := range files {
			if content, _ := os.ReadFile(file); strings.Contains(string(content), text) {
				n++
			}
		}
		return n
	}
	equal(t, "files with the command", holding("hooks/*/*", "make ship"), 2)

	r.vars["WHOWAITS_EXCLUDE"] = "/src/client"
	r.start()
	equal(t, "files with the command, and with the folder", fmt.Sprint(holding("hooks/*/*", "make ship"), holding("exclude.json", "/src/client")), "0 1")
	equal(t, "the ask", r.awaitHookAsk().Detail, "make ship")
	equal(t, "the ask after a restart", r.start().awaitHookAsk().Detail, "make ship")
	equal(t, "the answer", r.answerHook(id, "allow"), http.StatusOK)
	equal(t, "the decision", decision(), "allow")
}

package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestTheCodeOnTheBrowsersCommandLineIsOnlyForItsUser(t *testing.T) {
	u, bin := newUser(t), t.TempDir()
	agenttest.Must(t, os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$1\" >\"$0.link\"\n"), 0o700))
	t.Setenv("PATH", bin)
	d := u.startDaemon()
	printed := u.run(nil, "open", 0)
	opened, err := os.ReadFile(filepath.Join(bin, "xdg-open.link"))
	agenttest.Must(t, err)

	pair := func(link string, forwarded bool) int {
		_, code, _ := strings.Cut(strings.TrimSpace(link), "#pair=")
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, d.URL+"/pair", strings.NewReader(`{"code":"`+code+`"}`))
		agenttest.Must(t, err)
		if forwarded {
			request.Header.Set("X-Forwarded-For", "192.0.2.1")
		}
		response, err := http.DefaultClient.Do(request)
		agenttest.Must(t, err)
		agenttest.Must(t, response.Body.Close())
		return response.StatusCode
	}
	agenttest.Equal(t, "the browser's code through a proxy", pair(string(opened), true), http.StatusForbidden)
	agenttest.Equal(t, "from the browser", pair(string(opened), false), http.StatusOK)
	agenttest.Equal(t, "the printed code through a proxy", pair(printed, true), http.StatusOK)
}

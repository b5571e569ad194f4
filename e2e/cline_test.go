//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"
)

const (
	clineModel = "claude-sonnet-4-5"
	clineHub   = ".cline/data/locks/hub/production.json"
)

// Cline asks for permission only if it is started with --auto-approve false.
var cline = agent{
	name: "cline", ready: "Auto-approve all", permission: "Approve tool call?",
	configure: func(in installed) {
		// Its hub has a fixed port otherwise, which may be that of the user's own.
		in.env = append(in.env, fmt.Sprint("CLINE_HUB_PORT=", in.freePort()), "CLINE_NO_AUTO_UPDATE=1", "CLINE_DISABLE_CLINE_PASS_NOTICE=1")
		in.write(".cline/data/settings/global-settings.json", `{"telemetryOptOut":true,"autoUpdateEnabled":false}`)
		in.write(".cline/data/settings/providers.json", fmt.Sprintf(`{"version":1,"lastUsedProvider":"openai-compatible","modes":{},
			"providers":{"openai-compatible":{"updatedAt":"2026-01-01T00:00:00.000Z","tokenSource":"manual",
			"settings":{"provider":"openai-compatible","apiKey":"mock","model":%q,"baseUrl":"%s/v1"}}}}`, clineModel, in.model.url))
		in.t.Cleanup(func() { killClineHub(in) })
	},
}

// killClineHub is kill -9 of the hub that the world's Cline has started, if it has.
func killClineHub(in installed) {
	content, _ := os.ReadFile(filepath.Join(in.home, clineHub))
	pid := gjson.GetBytes(content, "pid").Int()
	killAll(in.t, func(p *process.Process) bool { return int64(p.Pid) == pid && in.houses(p) })
}

//go:build e2e

package e2e

import "fmt"

const geminiSettings = ".gemini/settings.json"

var gemini = agent{
	name: "gemini", ready: "Type your message", permission: "Allow execution of",
	configure: func(in installed) {
		in.env = append(in.env, "GEMINI_API_KEY=mock", "GOOGLE_GEMINI_BASE_URL="+in.model.url)
		in.write(geminiSettings, `{"model":{"name":"gemini-3.8-flash"},"security":{"auth":{"selectedType":"gemini-api-key"}},
			"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false},
			"privacy":{"usageStatisticsEnabled":false},"telemetry":{"enabled":false},"tools":{"useRipgrep":false}}`)
		in.write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_FOLDER"}`, in.project))
	},
	addProbe: func(in installed) {
		server := map[string]any{"command": in.probe()[0], "args": in.probe()[1:], "trust": true}
		in.set(geminiSettings, "mcpServers", map[string]any{"probe": server})
	},
}

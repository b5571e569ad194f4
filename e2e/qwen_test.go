//go:build e2e

package e2e

const qwenSettings = ".qwen/settings.json"

var qwen = agent{
	name: "qwen", ready: "Type your message", permission: "Allow execution of",
	configure: func(in installed) {
		in.env = append(in.env, "OPENAI_API_KEY=mock", "OPENAI_BASE_URL="+in.model.url+"/v1", "OPENAI_MODEL=qwen3.7-plus")
		in.write(qwenSettings, `{"security":{"auth":{"selectedType":"openai"}},"general":{"enableAutoUpdate":false},
			"privacy":{"usageStatisticsEnabled":false},"telemetry":{"enabled":false},
			"tools":{"approvalMode":"default","useRipgrep":false},"ui":{"enableFollowupSuggestions":false},
			"memory":{"enableManagedAutoMemory":false,"enableManagedAutoDream":false}}`)
	},
	addProbe: func(in installed) {
		server := map[string]any{"command": in.probe()[0], "args": in.probe()[1:], "trust": true}
		in.set(qwenSettings, "mcpServers", map[string]any{"probe": server})
	},
}

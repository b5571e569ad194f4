//go:build e2e

package e2e

import "fmt"

const opencodeSettings = ".config/opencode/opencode.json"

var opencode = agent{
	name: "opencode", program: "opencode-ai/bin/opencode.exe", ready: "Ask anything", permission: "Permission required",
	configure: configureOpenCode,
	addProbe: func(in installed) {
		in.set(opencodeSettings, "mcp", map[string]any{"probe": map[string]any{"type": "local", "command": in.probe()}})
	},
}

// configureOpenCode names a real model, since both versions choose their prompt and tools by that.
func configureOpenCode(in installed) {
	in.env = append(in.env, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true")
	in.write(opencodeSettings, fmt.Sprintf(`{"model":"mock/claude-sonnet-4-5","autoupdate":false,"share":"disabled",
		"permission":{"bash":"ask"},"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","models":{"claude-sonnet-4-5":{}},
		"options":{"baseURL":"%s/v1","apiKey":"mock"}}}}`, in.model.url))
}

//go:build e2e

package e2e

import "fmt"

const piModel = "claude-sonnet-4-5"

// Pi asks for no permission unless an extension does.
var pi = agent{
	name: "pi", ready: piModel,
	configure: func(in installed) {
		in.env = append(in.env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PI_TELEMETRY=0")
		in.write(".pi/agent/models.json", fmt.Sprintf(`{"providers":{"mock":{"baseUrl":"%s/v1","api":"openai-completions",
			"apiKey":"mock","models":[{"id":%q,"reasoning":true}]}}}`, in.model.url, piModel))
		in.write(".pi/agent/settings.json", fmt.Sprintf(`{"defaultProvider":"mock","defaultModel":%q}`, piModel))
	},
}

//go:build e2e

package e2e

import "fmt"

// copilotModel is one that Copilot CLI knows. Its tools and prompt depend on the name.
const copilotModel = "claude-sonnet-4.5"

var copilot = agent{
	name: "copilot", ready: "/ commands", permission: "Do you want to run this command?",
	configure: func(in installed) {
		in.env = append(in.env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false",
			"COPILOT_PROVIDER_BASE_URL="+in.model.url+"/v1", "COPILOT_MODEL="+copilotModel)
		in.write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders":[%q]}`, in.project))
	},
}

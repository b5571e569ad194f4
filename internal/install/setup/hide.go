package setup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"whowaits/internal/agent"
)

// The consent is a file of ours, so giving it changes nothing that an agent has to trust.
func consentPath(a agent.Agent, data string) string {
	return filepath.Join(data, "setup", a.Name+".hide-prompt")
}

// MayHidePrompt reports whether the user lets a's hook wait for an answer, though that
// hides the prompt in the terminal.
func MayHidePrompt(a agent.Agent, data string) bool {
	if !a.Hooks.HidesPrompt {
		return false
	}
	_, err := os.Stat(consentPath(a, data))
	return err == nil
}

// SetHidePrompt gives or takes back that consent. It holds from the next ask on.
func SetHidePrompt(a agent.Agent, data string, hide bool) error {
	if hide {
		return file{target: consentPath(a, data), exists: true}.save()
	}
	if err := os.Remove(consentPath(a, data)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

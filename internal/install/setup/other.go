package setup

import (
	"path/filepath"
	"strings"

	"whowaits/internal/agent"
)

// ForOtherData reports whether a has hooks of ours that may record in another data folder than this.
func ForOtherData(a agent.Agent, data string) bool {
	removal, err := Remove(a, data)
	if err != nil || removal.Empty() || strings.Contains(removal.before.text, filepath.ToSlash(Program(data))) {
		return false
	}
	// A path may be written with escapes.
	install, err := Install(a, data)
	return err == nil && !install.Empty()
}

package hook

import (
	"os"
	"path/filepath"

	"whowaits/internal/sys/datadir"
)

// writeFile writes a file of some agent's folder. If that fails, as on a full disk, it
// takes the data folder's reserve and tries again.
func writeFile(path string, data []byte) error {
	if os.WriteFile(path, data, 0o600) == nil {
		return nil
	}
	datadir.Dir(filepath.Join(filepath.Dir(path), "..", "..")).FreeReserve()
	return os.WriteFile(path, data, 0o600)
}

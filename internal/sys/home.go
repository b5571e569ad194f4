package sys

import (
	"os"
	"path/filepath"
)

// ExpandHome puts home in the place of a leading ~, as a shell would. Any other path, such as ~name, stays.
func ExpandHome(path, home string) string {
	if path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		return filepath.Join(home, path[1:])
	}
	return path
}

package store

import (
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"whowaits/internal/session"
)

// pathKey is a path as the table of edits has it: its parts from the last to the first, each followed
// by a slash. The key of a path's last parts is thus a prefix of the path's own. It is a stored format.
type pathKey string

// longestKey, in characters, is within what PostgreSQL can index.
const longestKey = 600

// keyOf takes a path that tidyPath gave.
func keyOf(file string) pathKey {
	return pathKey(session.Cut(reverseParts(file), longestKey) + "/")
}

func (k pathKey) path() string { return reverseParts(strings.TrimSuffix(string(k), "/")) }

// end returns the first key after all that begin with k.
func (k pathKey) end() pathKey { return k[:len(k)-1] + "0" }

func reverseParts(file string) string {
	parts := strings.Split(file, "/")
	slices.Reverse(parts)
	return strings.Join(parts, "/")
}

// tidyPath gives all spellings of a path one form, on any system. A relative one is taken
// to lie under directory, and stays relative if that is empty.
func tidyPath(file, directory string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	if strings.HasPrefix(file, "~/") {
		home, _ := os.UserHomeDir() // with none, the rest still names its last parts
		file, directory = path.Join(strings.ReplaceAll(home, `\`, "/"), file[2:]), ""
	}
	if directory != "" && !isWhole(file) {
		return tidyPath(directory+"/"+file, "")
	}
	if hasDrive(file) {
		file = strings.ToUpper(file[:1]) + file[1:]
	}
	return norm.NFC.String(path.Clean(session.Clean(file)))
}

func isWhole(file string) bool { return strings.HasPrefix(file, "/") || hasDrive(file) }

func hasDrive(file string) bool { return len(file) > 2 && file[1:3] == ":/" }

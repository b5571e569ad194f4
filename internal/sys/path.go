package sys

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Within reports whether path is folder or lies below it, by their names alone. Letter case does not count on macOS and Windows.
func Within(path, folder string) bool { return within(path, folder, runtime.GOOS) }

func within(path, folder, goos string) bool {
	if goos == "darwin" { // Rel ignores case only on Windows
		path, folder = fold(path), fold(folder)
	}
	rel, err := filepath.Rel(folder, path)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

// fold is the same for names that macOS takes for one: in any case, and with accents composed or not.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Spelling returns an absolute path as the disk spells it, on macOS, where any case will do.
func Spelling(path string) string {
	if runtime.GOOS != "darwin" || !filepath.IsAbs(path) {
		return path
	}
	if _, err := os.Lstat(path); err != nil {
		return path
	}
	return respell(filepath.Clean(path))
}

// respell gives each name in a clean path the spelling that its folder lists, where that can be read.
func respell(path string) string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return path
	}
	parent = respell(parent)
	if folder, err := os.Open(parent); err == nil {
		names, _ := folder.Readdirnames(0)
		_ = folder.Close()
		// A volume that tells cases apart may have both.
		if i := slices.IndexFunc(names, func(other string) bool { return fold(other) == fold(name) }); i >= 0 && !slices.Contains(names, name) {
			name = names[i]
		}
	}
	return filepath.Join(parent, name)
}

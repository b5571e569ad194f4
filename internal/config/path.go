package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"whowaits/internal/session/lazyregexp"
)

// homeNames are the spellings of the home folder, which no shell has read in a file, in
// an MCP client's settings or after "--flag=". No other variable is read: the daemon, a
// service and the hooks each have their own, and must agree on every path.
var homeNames = []string{"~", "$HOME", "${HOME}", "%USERPROFILE%", "%HOME%", "$USERPROFILE", "${USERPROFILE}", "$env:USERPROFILE"}

// variableInPath finds a variable, and the rest of the name that it is part of.
var variableInPath = lazyregexp.New(`(\$[{(A-Za-z_]|%[A-Za-z_]\w*%)[^/\\]*`)

// cutHome returns what follows the home folder's name, if path begins with that.
func cutHome(path string) (rest string, found bool) {
	for _, name := range homeNames {
		if len(path) < len(name) || !strings.EqualFold(path[:len(name)], name) {
			continue
		}
		switch rest := path[len(name):]; {
		case rest == "" || rest[0] == '/':
			return rest, true
		case rest[0] == '\\':
			return strings.ReplaceAll(rest, `\`, "/"), true
		}
	}
	return path, false
}

// fullPath returns the absolute path that text means. mayBeRelative says that it may begin
// at the working directory. An error continues the sentence "The setting is".
func (s *Settings) fullPath(text string, mayBeRelative bool) (string, error) {
	rest, inHome := cutHome(text)
	base := ""
	if inHome {
		base = s.Home
	}
	if at := variableInPath.FindStringIndex(rest); at != nil {
		if _, err := os.Lstat(filepath.Join(base, rest[:at[1]])); err != nil {
			return "", fmt.Errorf("%q, but only a leading ~ or $HOME is expanded; write the path out, or make the folder first if that is its name", text)
		}
	}
	path := filepath.Join(base, rest)
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%q, which has a control character; in the file, put a path with backslashes in 'single quotes'", text)
	case !filepath.IsAbs(path) && (!mayBeRelative || strings.HasPrefix(path, "~")):
		return "", fmt.Errorf("%q, which is not a full path; write it as /some/folder or ~/folder", text)
	}
	full, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("%q, in a working directory that cannot be found: %w", text, err)
	}
	return full, nil
}

// program returns fullPath for the first word of a command, which may also be a name on PATH.
func (s *Settings) program(mayBeRelative bool) func(string) (string, error) {
	return func(word string) (string, error) {
		if filepath.Base(word) == word && !variableInPath.MatchString(word) {
			return word, nil
		}
		return s.fullPath(word, mayBeRelative)
	}
}

// expand makes the paths of a setting absolute. If one is at fault, the setting is left empty.
func (s *Settings) expand(name string) {
	// Hooks and wrappers inherit the variables, in whatever folder their agent works.
	from := s.origins[name]
	mayBeRelative := !from.inFile && name != "exclude" && (name != "data" || from.where == "")

	value := s.all.Lookup(name).Value
	texts, verb := []string{value.String()}, "is"
	slice, isList := value.(pflag.SliceValue)
	if isList {
		texts, verb = slice.GetSlice(), "has"
	}
	var paths []string
	for _, text := range texts {
		if isList {
			text = strings.TrimSpace(text)
		}
		if text == "" {
			continue
		}
		path, err := s.fullPath(text, mayBeRelative)
		if err != nil {
			s.fault(name, s.located(invalid(name, "%s %s %w", keyOf(name), verb, err)))
			paths = nil
			break
		}
		paths = append(paths, path)
	}
	// Neither can fail for a setting that takes strings.
	if isList {
		_ = slice.Replace(paths)
	} else {
		_ = value.Set(strings.Join(paths, ""))
	}
}

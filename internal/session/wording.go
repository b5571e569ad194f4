package session

import (
	"path"
	"slices"
	"strings"

	"whowaits/internal/session/lazyregexp"
)

// ShortPaths shortens the paths in text that lie under root. Root by itself stays as it is.
func ShortPaths(text, root string) string {
	root = strings.TrimRight(root, `/\`)
	if !strings.ContainsAny(root, `/\`) {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, root)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		starts := out.Len() == 0 || strings.ContainsAny(out.String()[out.Len()-1:], " \t\n\"'`(=")
		// Without its root, "//etc" or "/~" would name another place.
		if starts && len(after) > 1 && strings.ContainsAny(after[:1], `/\`) && !strings.ContainsAny(after[1:2], "/\\~ \t\n\"'`)") {
			text = after[1:]
		} else {
			out.WriteString(root)
			text = after
		}
	}
}

var (
	identifier = lazyregexp.New(`^[A-Za-z][\w-]*$`)
	wordStart  = lazyregexp.New(`([a-z])([A-Z][a-z])`)
)

// Label turns the name of a tool or a field into words: "read_file" and "ReadFile" give "Read file",
// and "mcp__github__create_issue" gives "Create issue (github)". Any other text stays as it is.
func Label(name string) string {
	if !identifier.MatchString(name) || name == "PowerShell" {
		return name
	}
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		if server, tool, ok := strings.Cut(rest, "__"); ok {
			return Label(tool) + " (" + server + ")"
		}
	}
	words := strings.Fields(strings.ReplaceAll(wordStart.ReplaceAllString(name, "$1 $2"), "_", " "))
	if len(words) > 1 {
		name = strings.ToLower(strings.Join(words, " "))
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// CallLine words a line from Summarize, such as "read_file: /shop/cart.ts", for people: "Read file: cart.ts".
func CallLine(summary, root string) string {
	tool, about, found := strings.Cut(summary, ": ")
	if !found {
		return Label(tool)
	}
	about = strings.TrimPrefix(about, "cd "+root+" && ")
	return Label(tool) + ": " + ShortPaths(about, root)
}

// Worded returns a as it is shown to people, with the paths under root shortened. A command, and
// whatever would be written to a file, stay exactly as they would be allowed.
func (a Ask) Worded(root string) Ask {
	if a.Action == nil || a.Kind != Permission {
		return a
	}
	a.Detail = a.Action.WordDetail(a.Detail, root)
	if a.Action.onFiles() {
		a.Summary = CallLine(a.Summary, root)
	} else {
		a.Summary = CallLine(a.Summary, "")
	}
	return a
}

func (a *Action) onFiles() bool {
	return a.Command == "" && slices.Contains([]ActionKind{ActionEdit, ActionRead, ActionSearch}, a.Kind)
}

// WordDetail shortens the paths under root where the detail of a names a file or a folder.
func (a *Action) WordDetail(detail, root string) string {
	const folder = "Folder: "
	hasFolder := a.Command != "" && !a.Cut && !strings.Contains(a.Command, folder)
	var out strings.Builder
	for line := range strings.Lines(detail) {
		switch {
		case a.onFiles() && a.namesFile(line):
			line = ShortPaths(line, root)
		case hasFolder && strings.HasPrefix(strings.TrimSpace(line)+"/", folder+root+"/"):
			line = ShortPaths(line, path.Dir(root)) // the project's name stays, or its top would have none
		}
		out.WriteString(line)
	}
	return out.String()
}

// namesFile reports whether a line of a detail is no part of a file's text.
func (a *Action) namesFile(line string) bool {
	if strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ") {
		return slices.Contains(a.Paths, strings.TrimSpace(line[4:]))
	}
	return !strings.ContainsAny(line[:1], "+- {\"")
}

// Name says where t is, as its user knows it. tmux's ids, such as @3, are not the numbers that it shows.
func (t Terminal) Name() string {
	if t.Kind == Herdr {
		pane, _, _ := strings.Cut(t.Target, "@")
		return "Herdr pane " + pane
	}
	if at := strings.LastIndexByte(t.Target, ':'); at > 0 {
		return t.Kind + " session " + t.Target[:at]
	}
	return t.Kind
}

// Doing says what a running call does: "Run npm test", or else its CallLine.
func (c *OpenCall) Doing(root string) string {
	line := CallLine(c.Summary, root)
	if _, command, found := strings.Cut(line, ": "); found && c.Action != nil && c.Action.Kind == ActionCommand {
		return "Run " + command
	}
	return line
}

package gitdiff

import (
	"strconv"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// The modes that git gives a file.
const (
	modePlain      = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// side is a file before or after. It has no mode if it does not exist, and no id if only the folder has its content.
type side struct{ mode, id string }

func (s side) exists() bool { return s.mode != "" }

func (s side) inFolder() bool { return s.exists() && s.id == "" }

func newSide(mode, id string) side {
	switch {
	case strings.Trim(mode, "0") == "":
		return side{}
	case strings.Trim(id, "0") == "":
		return side{mode: mode}
	}
	return side{mode, id}
}

// difference is what git says of one file.
type difference struct {
	path, oldPath  string
	old, new       side
	added, removed int
	binary         bool
}

// fields splits what a command prints with -z.
func fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// parseDifferences reads the output of -z --raw, with or without --numstat.
func parseDifferences(out string) (all []difference) {
	next := func() (field string) {
		field, out, _ = strings.Cut(out, "\x00")
		return field
	}
	at := map[string]int{}
	for out != "" {
		field := next()
		if raw := strings.Fields(strings.TrimPrefix(field, ":")); strings.HasPrefix(field, ":") && len(raw) == 5 {
			d := difference{path: next(), old: newSide(raw[0], raw[2]), new: newSide(raw[1], raw[3])}
			if raw[4][0] == 'R' {
				d.oldPath, d.path = d.path, next()
			}
			at[d.path] = len(all)
			all = append(all, d)
			continue
		}
		added, rest, _ := strings.Cut(field, "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		if path == "" { // the old and the new path of a renamed file follow
			next()
			path = next()
		}
		if i, ok := at[path]; ok {
			all[i].added, _ = strconv.Atoi(added)
			all[i].removed, _ = strconv.Atoi(removed)
			all[i].binary = added == "-"
		}
	}
	return all
}

// parsePatch reads the patch of one file, which has two parts if the file became a link or the reverse.
func parsePatch(patch string) (hunks []session.Hunk) {
	for part := range strings.SplitSeq(session.Clean(patch), "\ndiff --git ") {
		hunks = append(hunks, agent.Hunks(part)...)
	}
	return hunks
}

// parseSettings reads the output of config -z --list. Of several values the last counts.
func parseSettings(out string) map[string]string {
	settings := map[string]string{}
	for _, entry := range fields(out) {
		name, value, given := strings.Cut(entry, "\n")
		if !given {
			value = "true"
		}
		settings[name] = value
	}
	return settings
}

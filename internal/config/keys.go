package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// fillFromFile sets what is still unset from the settings file, and notes each fault in it.
func (s *Settings) fillFromFile() {
	text, err := readFile(s.File)
	if errors.Is(err, fs.ErrNotExist) && s.file == "" {
		return
	} else if err != nil {
		s.fault("config", fmt.Errorf("cannot read the settings: %w; fix that, or name another file with --config", err))
		return
	}
	keys, line, err := parse(text)
	if err != nil {
		s.fault("config", fmt.Errorf(`%s: %w; fix it, writing each setting as name = "value"`, s.where(line), err))
		if data := salvageData(text); data != "" {
			s.readSetting(s.all.Lookup("data"), entry{key: "data", value: data})
		}
		return
	}
	seen := map[string]string{}
	for _, e := range keys {
		switch f := s.all.Lookup(e.name()); {
		case e.name() == "workspaces":
			s.readWorkspaces(e)
		case e.name() == "agents":
			s.readAgents(e)
		case e.name() == "prices":
			s.readPrices(e)
		case e.name() == "token":
			s.faultAt(e, "", "the token has no key; set the variable WHOWAITS_TOKEN")
		case f == nil || f.Name == "config":
			s.unknown(e, "")
		case seen[f.Name] != "":
			s.faultAt(e, f.Name, "%s and %s are the same setting; remove one", seen[f.Name], e.key)
		default:
			seen[f.Name] = e.key
			s.readSetting(f, e)
		}
	}
}

// where names a line of the settings file, or the file if line is 0.
func (s *Settings) where(line int) string {
	if line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s, line %d", s.File, line)
}

// faultAt notes a fault of an entry, which was probably meant for the setting with this name.
func (s *Settings) faultAt(e entry, name, format string, args ...any) {
	s.fault(name, fmt.Errorf("%s: %w", s.where(e.line), fmt.Errorf(format, args...)))
}

// readSetting sets f from the file. If something stronger has set it, the entry is only checked.
func (s *Settings) readSetting(f *pflag.Flag, e entry) {
	if f.Changed {
		f = New().all.Lookup(f.Name)
	} else {
		s.origins[f.Name] = origin{where: s.where(e.line), inFile: true}
	}
	f.Changed = true
	if err := setFromEntry(f, e); err != nil {
		s.faultAt(e, f.Name, "%w", err)
		s.misplaced(e.members())
	}
}

func setFromEntry(f *pflag.Flag, e entry) error {
	if slice, takesList := f.Value.(pflag.SliceValue); takesList {
		if words, ok := e.strings(); ok {
			for i := range words {
				words[i] = strings.TrimSpace(words[i])
			}
			return slice.Replace(words)
		}
	}
	_, isString := e.value.(string)
	takesText := !slices.Contains([]string{"bool", "int", "float64", "days", "duration"}, f.Value.Type())
	text, isPlain := e.text()
	switch written, isLiteral := e.value.(literal); {
	case isString || isPlain && !takesText:
		return set(f, e.key, text)
	case isLiteral && f.Value.Type() == "float64":
		return set(f, e.key, string(written))
	case isLiteral && !takesText:
		return fmt.Errorf("%s is %s; set it to %s", e.key, written, Expected(f))
	case f.Name == "workspace" && len(e.members()) > 0:
		return fmt.Errorf("%s is no table; did you mean [[workspaces]]?", e.key)
	default:
		return fmt.Errorf("%s has the wrong form; set it to %s", e.key, Expected(f))
	}
}

// keys returns the names that may stand at the top of the file.
func (s *Settings) keys() []string {
	names := []string{"workspaces", "agents", "prices"}
	s.all.VisitAll(func(f *pflag.Flag) {
		if f.Name != "config" {
			names = append(names, f.Name)
		}
	})
	return names
}

// unknown notes a key that means nothing where it stands: in the table with this header,
// which takes the keys in own, or at the top if header is empty.
func (s *Settings) unknown(e entry, header string, own ...string) {
	name, near := likely(e.name(), slices.Concat(own, s.keys()))
	what, where := fmt.Sprintf("unknown setting %q", e.key), ""
	if len(e.members()) > 0 {
		what = fmt.Sprintf("unknown table %q", e.key)
	}
	if header != "" {
		what += " in " + header
		if !slices.Contains(own, name) {
			where = " It must stand above the first table"
		}
	}
	switch {
	case name == e.name() && header != "":
		s.faultAt(e, name, "%s must stand above the first table; here it is part of %s", e.key, header)
	case header == "" && slices.Contains(workspaceKeys, e.name()):
		s.faultAt(e, "", "%s must stand below a [[workspaces]] line", e.key)
	case header == "" && slices.Contains(priceKeys, e.name()):
		s.faultAt(e, "", "%s must stand below a [[prices]] line", e.key)
	case name != "":
		s.faultAt(e, name, "%s; did you mean %s?%s", what, keyOf(name), where)
	default:
		s.faultAt(e, "", `%s; remove it, or see "whowaits serve --help" for the names`, what)
	}
	if !near {
		s.suspect(e)
	}
	s.misplaced(e.members())
}

// suspect takes an unknown key for an exclusion under another name, if it holds a path.
func (s *Settings) suspect(e entry) {
	if s.doubt == nil && e.holdsPath() {
		s.doubt = fmt.Errorf("%s: %q is unknown, and may name folders to exclude", s.where(e.line), e.key)
	}
}

// misplaced notes the settings among the keys of a table that is itself at fault.
func (s *Settings) misplaced(keys table) {
	for _, e := range keys {
		if name, near := likely(e.name(), s.keys()); near {
			s.faultAt(e, name, "%s must stand above the first table", keyOf(name))
		} else {
			s.suspect(e)
		}
	}
}

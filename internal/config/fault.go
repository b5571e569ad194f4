package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// origin is where a setting's value came from. The zero origin is a flag or the default.
type origin struct {
	where  string // a variable, or the file and its line
	inFile bool
}

// settingError is a fault in the value of the setting with a name.
type settingError struct {
	error
	name string
}

func invalid(name, format string, args ...any) error {
	return settingError{fmt.Errorf(format, args...), name}
}

// located adds to an error about a setting where that was set.
func (s *Settings) located(err error) error {
	if about, ok := errors.AsType[settingError](err); ok && s.origins[about.name].where != "" {
		return fmt.Errorf("%s: %w", s.origins[about.name].where, err)
	}
	return err
}

// fault notes something that cannot be understood, and that was probably meant for the
// setting with this name, if any.
func (s *Settings) fault(name string, err error) {
	s.faults = append(s.faults, err)
	if s.lost == nil && slices.Contains([]string{"config", "data", "db"}, name) {
		s.lost = err
	}
	if mayHideExclusion(name) {
		s.doubt = cmp.Or(s.doubt, err)
	}
}

// mayHideExclusion reports whether a fault in the setting with this name leaves the
// excluded folders unknown. Those of the latest daemon are in its data folder.
func mayHideExclusion(name string) bool {
	return slices.Contains([]string{"config", "data", "exclude"}, name)
}

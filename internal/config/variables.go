package config

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/pflag"
)

const variablePrefix = "WHOWAITS_"

func variableOf(name string) string { return variablePrefix + strings.ToUpper(keyOf(name)) }

// fillFromVariables sets what no flag has set.
func (s *Settings) fillFromVariables(getenv func(string) string) {
	s.all.VisitAll(func(f *pflag.Flag) {
		variable := variableOf(f.Name)
		value := getenv(variable)
		if value == "" || f.Changed {
			return
		}
		f.Changed, s.origins[f.Name] = true, origin{where: variable}
		if err := set(f, variable, value); err != nil {
			s.fault(f.Name, err)
		}
	})
}

// CheckVariables looks among the names of the variables that are set for those that look
// like ours and are not. One that is a setting's, misspelt, is a fault. The others are
// returned as unknown, since scripts and containers make up names with our prefix too.
// Excludes takes account of the faults.
func (s *Settings) CheckVariables(variables []string) (faults, unknown []string) {
	names := []string{"token", "hosted"}
	s.all.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	for _, variable := range variables {
		typed, ours := strings.CutPrefix(strings.ToUpper(variable), variablePrefix)
		if !ours {
			continue
		}
		name, near := likely(nameOf(typed), names)
		meant := variableOf(name)
		switch {
		case variable == meant || runtime.GOOS == "windows" && strings.EqualFold(variable, meant):
		case name == "" || name == "hosted":
			unknown = append(unknown, "ignoring the unknown variable "+variable)
		case near || name == "exclude":
			fault := fmt.Sprintf("unknown variable %s; did you mean %s?", variable, meant)
			faults = append(faults, fault)
			if mayHideExclusion(name) {
				s.doubt = cmp.Or(s.doubt, errors.New(fault))
			}
		default:
			unknown = append(unknown, fmt.Sprintf("ignoring the unknown variable %s; did you mean %s?", variable, meant))
		}
	}
	return faults, unknown
}

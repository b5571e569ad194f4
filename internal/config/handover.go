package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"
)

// SecretVariables are those of ours that may hold a secret.
var SecretVariables = []string{"WHOWAITS_TOKEN", "WHOWAITS_DB", "WHOWAITS_NTFY_URL", "WHOWAITS_NTFY_TOKEN", "WHOWAITS_WEBHOOK_URL"}

// Handover returns the flags and variables that give a daemon, started later and in
// another folder, the settings that came from parsed and from getenv. The flags hold no
// secret. What came from the settings file is left out, so that editing it still works.
// Call it after Resolve and before CheckServe.
func (s *Settings) Handover(parsed *pflag.FlagSet, getenv func(string) string) (flags []string, variables map[string]string, err error) {
	variables = map[string]string{}
	for _, name := range SecretVariables {
		if value := getenv(name); value != "" {
			variables[name] = value
		}
	}
	typed := map[string]bool{}
	parsed.Visit(func(f *pflag.Flag) { typed[f.Name] = true })
	hand := func(f *pflag.Flag) {
		variable := variableOf(f.Name)
		switch secret := slices.Contains(SecretVariables, variable); {
		case secret && typed[f.Name]:
			variables[variable] = f.Value.String()
		case !secret && (typed[f.Name] || getenv(variable) != ""):
			for _, value := range flagValues(f) {
				flags, err = append(flags, "--"+f.Name+"="+value), cmp.Or(err, checkIndependentOfFolder(f, value))
			}
		}
	}
	s.common.VisitAll(hand)
	s.serve.VisitAll(hand)
	return flags, variables, err
}

// flagValues returns the values that set f as it is, each to be given with the flag's name.
func flagValues(f *pflag.Flag) []string {
	switch text := f.Value.String(); f.Value.Type() {
	case "stringArray":
		return f.Value.(pflag.SliceValue).GetSlice()
	case "stringSlice":
		return []string{text[1 : len(text)-1]} // comma-separated values, in brackets
	default:
		return []string{text}
	}
}

// checkIndependentOfFolder fails if a value of f would mean something else in another folder. Resolve
// has made paths absolute, but not those in commands.
func checkIndependentOfFolder(f *pflag.Flag, command string) error {
	takes, _ := pflag.UnquoteUsage(f)
	if !strings.HasSuffix(takes, "COMMAND") {
		return nil
	}
	if takes == "NAME=COMMAND" {
		_, command, _ = strings.Cut(command, "=")
	}
	words, _ := shellquote.Split(command) // CheckServe reports a bad one
	if len(words) == 0 {
		return nil
	}
	if _, inHome := cutHome(words[0]); !inHome && strings.Contains(words[0], "/") && !filepath.IsAbs(words[0]) {
		return fmt.Errorf("--%s runs %s, which a service would not find; give its full path", f.Name, words[0])
	}
	return nil
}

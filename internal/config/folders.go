package config

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	foldersName = "agent-folders"
	foldersForm = `a list such as ["AGENT=~/folder", "AGENT=/other/folder"] in the file, or else AGENT=FOLDER,AGENT=FOLDER on one line`
)

func (s *Settings) addFoldersFlag() {
	s.serve.StringSliceVar(&s.AgentFolders, foldersName, nil,
		"also read these folders of your agents, such as a second account's, each as `AGENT=FOLDER`")
	f := s.serve.Lookup(foldersName)
	f.Value, f.DefValue = oneLine{f.Value, f.Value.(pflag.SliceValue)}, ""
}

// expandFolders gives each entry of AgentFolders its one spelling, and drops those at fault.
func (s *Settings) expandFolders() {
	var entries []string
	for _, text := range s.AgentFolders {
		if strings.TrimSpace(text) == "" {
			continue
		}
		entry, err := s.agentFolder(text, !s.origins[foldersName].inFile)
		if err != nil {
			s.fault(foldersName, s.located(invalid(foldersName, "%s has %w", keyOf(foldersName), err)))
		} else if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	s.AgentFolders = entries
}

// AgentFolder returns an AGENT=FOLDER of the command line as AgentFolders would have it. Call it after Resolve.
func (s *Settings) AgentFolder(text string) (string, error) { return s.agentFolder(text, true) }

func (s *Settings) agentFolder(text string, mayBeRelative bool) (string, error) {
	name, folder, _ := strings.Cut(text, "=")
	name, folder = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(folder)
	if !agentName.MatchString(name) || folder == "" {
		return "", fmt.Errorf("%q, which is not AGENT=FOLDER; put the agent's name and = before each folder", text)
	}
	path, err := s.fullPath(folder, mayBeRelative)
	if err != nil {
		return "", err
	}
	switch info, missing := os.Stat(path); {
	case missing == nil && !info.IsDir():
		return "", fmt.Errorf("%q, which is a file; name the agent's folder", folder)
	case missing != nil && strings.ContainsAny(folder, "*?"):
		return "", fmt.Errorf("%q, but takes no patterns; name each folder", folder)
	case missing != nil && (looksLikeMany(folder) || strings.Contains(folder, "=")):
		return "", fmt.Errorf("%q, which looks like several folders; write %s", text, foldersForm)
	}
	return name + "=" + path, nil
}

// CheckAgents returns a fault for each entry of AgentFolders that names none of these agents,
// and drops that entry. Call it after Resolve.
func (s *Settings) CheckAgents(known []string) (faults []string) {
	s.AgentFolders = slices.DeleteFunc(s.AgentFolders, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		if slices.Contains(known, name) {
			return false
		}
		advice := "choose from " + strings.Join(known, ", ")
		if meant, _ := likely(name, known); meant != "" {
			advice = "did you mean " + meant + "?"
		}
		err := s.located(invalid(foldersName, "%s has the unknown agent %q; %s", keyOf(foldersName), name, advice))
		s.fault(foldersName, err)
		faults = append(faults, err.Error())
		return true
	})
	return faults
}

package agent

import "slices"

// Set is several agents, in order.
type Set []Agent

// Where returns those that pass a test.
func (s Set) Where(test func(Agent) bool) Set {
	return slices.DeleteFunc(slices.Clone(s), func(a Agent) bool { return !test(a) })
}

// Find returns the first that passes a test, or the zero Agent.
func (s Set) Find(test func(Agent) bool) Agent {
	if i := slices.IndexFunc(s, test); i >= 0 {
		return s[i]
	}
	return Agent{}
}

// Names returns the name of each.
func (s Set) Names() (names []string) {
	for _, a := range s {
		names = append(names, a.Name)
	}
	return names
}

// Worktrees returns where the agents of s make git worktrees, for those that have a fixed place.
func (s Set) Worktrees() (folders []string) {
	for _, a := range s {
		if a.Worktrees != "" {
			folders = append(folders, a.Worktrees)
		}
	}
	return folders
}

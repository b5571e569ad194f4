package session

import "cmp"

// Place says which repository a session's folder was in when the session was first seen.
// It is zero until the folder has been looked at.
type Place struct {
	// Project is the main worktree of the repository, or else the folder itself.
	Project string `json:"Project,omitempty"`
	// Worktree is the top of the worktree that holds the folder, spelled as the folder
	// spells it where that is possible. It is empty outside a repository.
	Worktree string `json:"Worktree,omitempty"`
}

// ProjectOr returns the project, or the session's folder while that is unknown.
func (p Place) ProjectOr(directory string) string { return cmp.Or(p.Project, directory) }

// TopOr returns what paths are shown relative to: the worktree's top, or else the session's folder.
func (p Place) TopOr(directory string) string { return cmp.Or(p.Worktree, directory) }

// ProjectBeside returns the project, or "" where it would only repeat the session's folder.
func (p Place) ProjectBeside(directory string) string {
	if p.Project == directory {
		return ""
	}
	return p.Project
}

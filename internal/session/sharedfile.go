package session

// SharedFile is a file that several sessions have edited, as one of them sees it.
type SharedFile struct {
	Path     string   // relative to the top of its worktree; whole if it lies outside
	EditedBy []string // the ids of them all
}

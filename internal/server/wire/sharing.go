package wire

// Sharer is another live session, on the same machine, whose work may mix with a session's.
type Sharer struct {
	ID         string   `json:"id"`
	Title      string   `json:"title"`
	Client     string   `json:"client"`
	SameFolder bool     `json:"same_folder" doc:"It runs in the same worktree, so git's scopes show its work too"`
	Files      []string `json:"files" nullable:"false" doc:"Up to 100 files that both have edited, named as in the list of files"`
}

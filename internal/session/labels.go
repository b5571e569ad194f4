package session

// Labels is what the user has set on a session. No transcript changes it.
type Labels struct {
	// UserName is the name that the user gave, which outranks the agent's names.
	UserName   string `json:"UserName"`
	PinnedAt   Time   `json:"PinnedAt"` // zero unless pinned
	GroupID    string `json:"GroupID"`
	Color      string `json:"Color"`
	LabelledAt Time   `json:"FiledAt"` // when the pin, the group or the colour last changed
	Archived   bool   `json:"Archived"`
}

// Group is a named set of the sessions of one folder.
type Group struct {
	ID, Directory        string
	Name, Color          string
	Order                int
	CreatedAt, UpdatedAt Time
}

package wire

// Keeping is the answer of GET /api/keeping.
type Keeping struct {
	RetentionDays *int     `json:"retention_days" doc:"Null for forever"`
	Exclude       []string `json:"exclude" doc:"The folders that are never indexed"`
	SettingsFile  string   `json:"settings_file" doc:"Where to change them; it need not exist yet"`
	Hidden        *Hidden  `json:"hidden,omitempty" doc:"Absent while the database is away"`
}

// Hidden is how much this machine's settings have taken out of the history, and not destroyed yet.
type Hidden struct {
	Sessions   int      `json:"sessions" doc:"A subagent counts only if its parent is not hidden"`
	OnlyCopies int      `json:"only_copies" doc:"How many of them have no transcript left"`
	DestroyAt  *float64 `json:"destroy_at" doc:"When the first is destroyed; null if none is hidden"`
	By         []Hiding `json:"by"`
}

// Hiding is what the retention period, or one excluded folder, hides.
type Hiding struct {
	Setting    string  `json:"setting" enum:"retention_days,exclude"`
	Folder     string  `json:"folder,omitempty" doc:"The entry of exclude"`
	Sessions   int     `json:"sessions"`
	OnlyCopies int     `json:"only_copies"`
	DestroyAt  float64 `json:"destroy_at"`
}

// HiddenList is the answer of GET and DELETE /api/keeping/hidden.
type HiddenList struct {
	Sessions []HiddenSession `json:"sessions" doc:"Those that are hidden or, for DELETE, that it destroyed; the most recent first"`
	Removing int             `json:"removing" doc:"How many destroyed sessions still have originals, which are being removed"`
}

// HiddenSession is a session that a setting hides.
type HiddenSession struct {
	ID        string  `json:"id"`
	Client    string  `json:"client"`
	Title     string  `json:"title"`
	Directory string  `json:"directory"`
	LastSeen  float64 `json:"last_seen"`
	Setting   string  `json:"setting" enum:"retention_days,exclude"`
	Folder    string  `json:"folder,omitempty" doc:"The entry of exclude"`
	OnlyCopy  bool    `json:"only_copy" doc:"It has no transcript left"`
	DestroyAt float64 `json:"destroy_at"`
}

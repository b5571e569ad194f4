package agent

// Divider is a Parser whose transcript also holds other sessions, such as its subagents. Each of
// those gets an original of its own, which a parser that is made with its id reads. The
// Identify of its Log must need no first line.
type Divider interface {
	Parser
	// Divide sees each line before Parse, which is then given only those that are its own. It calls
	// give for each line that another session needs. A session keeps a line once, however often it is given.
	Divide(line string, give func(sessionID, line string)) (own bool)
	// IsPart reports whether the subagent with this id has no file of its own.
	IsPart(sessionID string) bool
}

// Titles are small files among a Log's transcripts, each of which names one session and is rewritten whole.
type Titles struct {
	// Match is as that of the Log.
	Match func(rel string) bool
	// Read returns the session that a file names, its title and the folder that it ran in. Any may be "".
	Read func(path, content string) (sessionID, title, directory string)
}

package session

import (
	"path"
	"slices"
	"strings"
)

// Scope says which changes of a session are meant.
type Scope string

// The scopes. The first two come from the session's record, and the others from git.
const (
	ScopeTurn        Scope = "turn"
	ScopeSession     Scope = "session"
	ScopeUncommitted Scope = "uncommitted"
	ScopeBranch      Scope = "branch"
)

// FromGit reports whether s needs the session's folder.
func (s Scope) FromGit() bool { return s == ScopeUncommitted || s == ScopeBranch }

// FileStatus is what became of a file.
type FileStatus string

// The statuses of a file.
const (
	FileAdded    FileStatus = "added"
	FileModified FileStatus = "modified"
	FileDeleted  FileStatus = "deleted"
	FileRenamed  FileStatus = "renamed"
	// FileWritten was written whole, and the record does not say whether it was there before.
	FileWritten FileStatus = "written"
)

// Limits on one answer.
const (
	MaxChangedFiles = 2000
	MaxDiffBytes    = 1 << 20 // of one file's hunks
	// foldedLines is the number of added and removed lines above which a file starts folded.
	foldedLines = 500
)

// Changes lists the files that differ in one scope. The API gives it as it is.
type Changes struct {
	Files   []ChangedFile `json:"files" nullable:"false" doc:"By path; those outside the repository last"`
	More    int           `json:"more,omitempty" doc:"How many files are left out, beyond 2,000"`
	Added   int           `json:"added" doc:"Lines, in all files"`
	Removed int           `json:"removed"`
	Root    string        `json:"root,omitempty" doc:"The folder that paths are relative to"`
	Base    string        `json:"base,omitempty" doc:"In git's scopes, what the folder is compared with"`
	Branch  string        `json:"branch,omitempty" doc:"In git's scopes, the branch that is checked out now; absent on a detached HEAD"`
	Note    string        `json:"note,omitempty" doc:"A sentence on what the list leaves out"`
}

// ChangedFile is how one file differs.
type ChangedFile struct {
	Path    string     `json:"path" doc:"Relative to root, with forward slashes; whole if it lies outside"`
	OldPath string     `json:"old_path,omitempty" doc:"Of a renamed file"`
	Status  FileStatus `json:"status" enum:"added,modified,deleted,renamed,written" doc:"written: as a whole, and the record does not say whether it was there before"`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Binary  bool       `json:"binary,omitempty"`
	Folded  bool       `json:"folded,omitempty" doc:"Large or generated, so not shown until asked for"`
	Outside bool       `json:"outside,omitempty" doc:"It is not under root"`
	Note    string     `json:"note,omitempty" doc:"What the hunks do not say, such as a new mode, a conflict, or why there are none"`
	Version string     `json:"version,omitempty" doc:"In git's scopes, a text that differs once the hunks may"`

	InOrder    bool     `json:"in_order,omitempty" doc:"The record does not allow one net diff. The hunks are those of each edit in turn, and the counts are their sums"`
	Incomplete bool     `json:"incomplete,omitempty" doc:"The record lacks some lines, such as those that were deleted or overwritten, so the counts may be too low"`
	Edit       *EditRef `json:"edit,omitempty" doc:"Its latest edit; not in git's scopes"`

	Hunks []Hunk `json:"hunks,omitempty" doc:"Only if its path was asked for. Where old or new is 0, that side has no line numbers"`
	Cut   bool   `json:"cut,omitempty" doc:"The hunks end early, at 1 MiB"`
}

// EditRef names the call that made an edit.
type EditRef struct {
	SessionID string `json:"session_id" doc:"The session, or one of its subagents"`
	MessageID int    `json:"message_id"`
}

// TurnSummary is what a finished turn did. Its counts are those of ScopeTurn.
type TurnSummary struct {
	Files       int    `json:"files"`
	Added       int    `json:"added" doc:"Lines"`
	Removed     int    `json:"removed"`
	Tests       string `json:"tests,omitempty" enum:"passed,failed" doc:"How its last test command ended; absent unless the record says, and for a pass that edits followed"`
	TestCommand string `json:"test_command,omitempty" doc:"That command, on one line"`
}

// NewChanges finishes the files of any scope: it sorts, folds, sums and bounds them. Given the path of
// one, it keeps only that file, if it is there, with its hunks. Otherwise it drops all hunks.
func NewChanges(files []ChangedFile, only string) Changes {
	c := Changes{Files: []ChangedFile{}}
	for _, f := range files {
		if only != "" && f.Path != only {
			continue
		}
		f.Folded = f.Folded || f.Added+f.Removed > foldedLines || generated(f.Path)
		if only == "" {
			f.Hunks, f.Cut = nil, false
		}
		f.cutHunks()
		c.Files, c.Added, c.Removed = append(c.Files, f), c.Added+f.Added, c.Removed+f.Removed
	}
	slices.SortStableFunc(c.Files, func(a, b ChangedFile) int {
		switch {
		case a.Outside == b.Outside:
			return strings.Compare(a.Path, b.Path)
		case a.Outside:
			return 1
		}
		return -1
	})
	c.More = max(len(c.Files)-MaxChangedFiles, 0)
	c.Files = c.Files[:len(c.Files)-c.More]
	return c
}

// cutHunks ends the hunks at the last whole line within MaxDiffBytes.
func (f *ChangedFile) cutHunks() {
	room := MaxDiffBytes
	for i, h := range f.Hunks {
		if len(h.Lines) > room {
			h.Lines = h.Lines[:strings.LastIndexByte(h.Lines[:room], '\n')+1]
			f.Hunks, f.Cut = slices.Clone(f.Hunks[:i]), true
			if h.Lines != "" {
				f.Hunks = append(f.Hunks, h)
			}
			return
		}
		room -= len(h.Lines)
	}
}

var (
	generatedFolders = []string{"node_modules", "vendor", "dist", "__generated__", "__snapshots__"}
	generatedEndings = []string{
		".lock", ".lockb", "-lock.json", "-lock.yaml", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved",
		".min.js", ".min.css", ".js.map", ".css.map", ".snap", ".pb.go", "_pb2.py", "_pb.js", "_gen.go", ".g.dart",
	}
)

// generated goes by a file's name alone, since a record has no more.
func generated(file string) bool {
	folder, name := path.Split(file)
	return strings.Contains(name, ".generated.") || strings.Contains(name, ".gen.") ||
		slices.ContainsFunc(generatedEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) ||
		slices.ContainsFunc(generatedFolders, func(part string) bool { return strings.Contains("/"+folder, "/"+part+"/") })
}

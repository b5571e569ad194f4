package project

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"whowaits/internal/sys"
)

// repository is a git repository, as one of its worktrees shows it.
type repository struct {
	top    string // of that worktree
	main   string // the top of the main worktree or, if there is none, the bare repository
	common string // the git folder that all its worktrees share
}

// repositoryAt returns the repository that has a worktree whose top is dir.
func repositoryAt(dir string) (repository, bool) {
	gitDir := filepath.Join(dir, ".git")
	if linked := linkedGitDir(dir); linked != "" {
		gitDir = linked
	} else if !exists(filepath.Join(gitDir, "HEAD")) { // git passes over such a folder too
		return repository{}, false
	}
	common := resolve(gitDir, readText(filepath.Join(gitDir, "commondir")))
	if parent := filepath.Dir(gitDir); !exists(gitDir) && filepath.Base(parent) == "worktrees" {
		common = filepath.Dir(parent) // the repository has pruned this worktree, or is gone
	}
	if common == "" {
		return repository{top: dir, main: dir, common: gitDir}, true
	}
	return repository{top: dir, main: mainWorktree(common), common: common}, true
}

// linkedGitDir returns the git folder that dir's .git names, if that is a file.
func linkedGitDir(dir string) string {
	if path, ok := strings.CutPrefix(readText(filepath.Join(dir, ".git")), "gitdir: "); ok {
		return resolve(dir, path)
	}
	return ""
}

// mainWorktree returns the folder that a shared git folder belongs to.
func mainWorktree(common string) string {
	parent := filepath.Dir(common)
	if filepath.Base(common) == ".git" || linkedGitDir(parent) == common {
		return parent
	}
	// A submodule's is named by core.worktree, and names it back.
	for line := range strings.Lines(readText(filepath.Join(common, "config"))) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "worktree" {
			if top := resolve(common, strings.Trim(value, " \t\r\n\"")); top != "" && linkedGitDir(top) == common {
				return top
			}
		}
	}
	return common
}

// recordedWorktrees returns the tops of the linked worktrees that a project's repository has
// a record of. Git keeps one until it is pruned, even if its folder is gone.
func recordedWorktrees(project string) (tops []string) {
	common := project
	if r, ok := repositoryAt(project); ok {
		common = r.common
	}
	records := filepath.Join(common, "worktrees")
	folder, err := sys.Open(records)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		record := filepath.Join(records, name)
		if file := resolve(record, readText(filepath.Join(record, "gitdir"))); filepath.Base(file) == ".git" {
			tops = append(tops, filepath.Dir(file))
		}
	}
	return tops
}

// resolve returns the real path of one that git wrote relative to dir, or "" for none.
func resolve(dir, path string) string {
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return canonical(path)
}

// canonical resolves the symlinks in a path, if it exists, and spells it as the disk does.
func canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return sys.Spelling(resolved)
	}
	return filepath.Clean(path)
}

// readText returns the start of a regular file, less its last line end, or "" for anything else.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := sys.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 16<<10)) // what cannot be read names nothing
	return strings.TrimRight(string(data), "\r\n")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

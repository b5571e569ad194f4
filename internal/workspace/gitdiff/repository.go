package gitdiff

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/sys"
	"whowaits/internal/workspace"
)

// repository is a checkout, as git sees it with all of its settings.
type repository struct {
	// git must be given no command that reads the index or an object: either can start a program.
	git      git
	excludes func(dir string) bool

	top               string
	gitDir, commonDir string // they differ in a linked worktree
	settings          map[string]string
	branch            string // empty on a detached HEAD
}

var errExcluded = session.Refuse(session.Forbidden, "excluded_folder", "the session's repository is in an excluded folder")

func (r Reader) open(ctx context.Context, dir string) (*repository, error) {
	top, err := r.findTop(dir)
	if err != nil {
		return nil, err
	}
	repo := &repository{git: newGit(top, r.Environ).with("GIT_CEILING_DIRECTORIES=" + filepath.Dir(top)), excludes: r.Excludes, top: top}
	if err := repo.locate(ctx); err != nil {
		return nil, err
	}
	if r.Excludes(repo.commonDir) {
		return nil, errExcluded
	}
	settings, err := repo.git.run(ctx, "config", "-z", "--list")
	if err != nil {
		return nil, err
	}
	head, err := repo.git.lookup(ctx, "symbolic-ref", "-q", "HEAD")
	repo.settings, repo.branch = parseSettings(settings), strings.TrimPrefix(head, "refs/heads/")
	return repo, err
}

// findTop returns the nearest folder, from dir upwards, that has a .git.
func (r Reader) findTop(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		return "", session.Refuse(session.Conflict, "folder_missing", "the session's folder is not known")
	}
	if r.Excludes(dir) {
		return "", errExcluded
	}
	if info, err := os.Stat(dir); errors.Is(err, os.ErrPermission) {
		return "", session.Refuse(session.Conflict, "folder_missing", "whowaits may not read the folder %s", dir)
	} else if err != nil || !info.IsDir() {
		return "", session.Refuse(session.Conflict, "folder_missing", "the folder %s is gone", dir)
	}
	for top := workspace.Canonical(dir); ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, nil
		}
		if filepath.Dir(top) == top {
			return "", session.Refuse(session.Conflict, "not_a_repository", "%s is in no git repository", dir)
		}
	}
}

// locate finds the git folders. A path may hold line breaks, so each comes last in its command's output.
func (r *repository) locate(ctx context.Context) error {
	out, err := r.git.line(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix", "--git-dir")
	if f, failed := errors.AsType[*failure](err); failed {
		switch said := strings.ToLower(f.stderr); {
		case strings.Contains(said, "safe.directory"):
			return session.Refuse(session.Conflict, "repository_not_owned", "%s belongs to another user; git reads it only once safe.directory names it", r.top)
		case strings.Contains(said, "not a git repository") || strings.Contains(said, "gitfile"):
			return session.Refuse(session.Conflict, "not_a_repository", "the .git in %s leads to no repository", r.top)
		}
	}
	if err != nil {
		return err
	}
	gitDir, atTop := strings.CutPrefix(out, "true\n\n")
	if !atTop {
		return session.Refuse(session.Conflict, "not_a_repository", "the repository at %s is bare, or its core.worktree names another folder", r.top)
	}
	commonDir, err := r.git.line(ctx, "rev-parse", "--git-common-dir")
	r.gitDir, r.commonDir = whole(r.top, gitDir), whole(r.top, commonDir)
	if err == nil && r.borrowed() {
		return session.Refuse(session.Conflict, "not_a_repository", "the .git in %s leads to the repository of another folder; if it is a worktree that was moved, run git worktree repair there", r.top)
	}
	return err
}

// borrowed reports whether the git folder is another checkout's, all of whose files would then show as deleted.
func (r *repository) borrowed() bool {
	if r.gitDir == r.commonDir {
		return filepath.Base(r.gitDir) == ".git" && filepath.Dir(r.gitDir) != r.top
	}
	// A repository has a folder for each of its worktrees, with the way back to that.
	file, err := sys.Open(filepath.Join(r.gitDir, "gitdir"))
	if err != nil {
		return true
	}
	defer file.Close()
	back, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	return !sys.Within(r.gitDir, r.commonDir) || whole(r.gitDir, filepath.Dir(strings.TrimSpace(string(back)))) != r.top
}

// whole returns the canonical form of a path that may be relative to dir.
func whole(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return workspace.Canonical(path)
}

// userFile returns the file that a setting names, or else git's default for it.
func (r *repository) userFile(setting, name string) string {
	path, set := r.settings[setting]
	home, configHome := r.git.getenv("HOME"), r.git.getenv("XDG_CONFIG_HOME")
	if home == "" {
		home = r.git.getenv("USERPROFILE")
	}
	switch {
	case strings.HasPrefix(path, "~/"):
		return filepath.Join(home, path[2:])
	case set:
		return path
	case configHome != "":
		return filepath.Join(configHome, "git", name)
	}
	return filepath.Join(home, ".config", "git", name)
}

// cleans reports whether git would pass files through a program, for this value of their filter attribute.
func (r *repository) cleans(filter string) bool {
	return r.settings["filter."+filter+".clean"] != "" || r.settings["filter."+filter+".process"] != ""
}

func (r *repository) partial() bool {
	for name := range r.settings {
		if name == "extensions.partialclone" || strings.HasSuffix(name, ".promisor") {
			return true
		}
	}
	return false
}

func (r *repository) sha256() bool { return r.settings["extensions.objectformat"] == "sha256" }

// anyID returns an object id of the right length, which no object has.
func (r *repository) anyID() string {
	if r.sha256() {
		return strings.Repeat("1", 64)
	}
	return strings.Repeat("1", 40)
}

package gitdiff

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// carried are the settings that say how to read the folder's files. None can name a program.
var carried = []string{
	"core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode",
	"core.trustctime", "core.checkstat", "core.longpaths", "core.sparsecheckout", "core.sparsecheckoutcone",
}

// shadow is a temporary git folder for a repository's files. Whatever git locks or writes is in it.
type shadow struct {
	repo *repository
	dir  string
	git  git
	// indexed is when the repository's index was written.
	indexed time.Time
	// tree holds the old sides of the files that were counted last.
	tree string
}

var cQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func newShadow(repo *repository) (*shadow, error) {
	dir, err := os.MkdirTemp("", "whowaits-git-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for git to work in: %w", err)
	}
	s := &shadow{repo: repo, dir: dir}
	s.git = repo.git.with(
		"GIT_DIR="+dir, "GIT_WORK_TREE="+repo.top,
		`GIT_ALTERNATE_OBJECT_DIRECTORIES="`+cQuoted.Replace(filepath.Join(repo.commonDir, "objects"))+`"`,
		"GIT_ALLOC_LIMIT=512m", // to see if it has changed, git may convert the line endings of a file of any size
		// Before 2.32, only HOME and XDG_CONFIG_HOME keep git from the user's settings.
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+filepath.Join(dir, "none"), "HOME="+dir, "XDG_CONFIG_HOME="+dir,
	)
	s.set("core.excludesfile", repo.userFile("core.excludesfile", "ignore"))
	s.set("core.attributesfile", repo.userFile("core.attributesfile", "attributes"))
	s.set("core.bigfilethreshold", fmt.Sprint(maxFile))
	for _, name := range carried {
		if value, set := repo.settings[name]; set {
			s.set(name, value)
		}
	}
	if err := s.fill(); err != nil {
		s.remove()
		return nil, session.Refuse(session.Conflict, "git_failed", "cannot read the repository: %v", err)
	}
	return s, nil
}

func (s *shadow) set(name, value string) {
	s.git.options = append(s.git.options, "-c", name+"="+value)
}

func (s *shadow) remove() { _ = os.RemoveAll(s.dir) }

func (s *shadow) path(name string) string { return filepath.Join(s.dir, name) }

func (s *shadow) fill() error {
	config := ""
	if s.repo.sha256() {
		config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	err := errors.Join(
		os.Mkdir(s.path("objects"), 0o700), os.Mkdir(s.path("refs"), 0o700), os.Mkdir(s.path("info"), 0o700),
		os.WriteFile(s.path("HEAD"), []byte("ref: refs/heads/none\n"), 0o600), os.WriteFile(s.path("config"), []byte(config), 0o600),
		s.copy(s.repo.commonDir, "shallow"), s.copy(s.repo.commonDir, "info/exclude"), s.copy(s.repo.commonDir, "info/attributes"),
		s.copy(s.repo.gitDir, "info/sparse-checkout"), s.copy(s.repo.gitDir, "index"),
	)
	if info, missing := os.Stat(s.path("index")); missing == nil {
		s.indexed = info.ModTime()
	}
	// A split index has most of its entries in one of these.
	shared, _ := fs.Glob(os.DirFS(s.repo.gitDir), "sharedindex.*")
	for _, name := range shared {
		err = errors.Join(err, s.copy(s.repo.gitDir, name))
	}
	return err
}

// copy copies a file, if it is there. It keeps the time, by which git knows which entries of an index to doubt.
func (s *shadow) copy(dir, name string) error {
	from, err := sys.Open(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > maxCopy {
		return fmt.Errorf("%s is not a plain file of at most %d MiB", from.Name(), maxCopy>>20)
	}
	to, err := os.Create(s.path(name))
	if err != nil {
		return err
	}
	_, err = io.Copy(to, io.LimitReader(from, maxCopy))
	return errors.Join(err, to.Close(), os.Chtimes(to.Name(), time.Time{}, info.ModTime()))
}

package herdr

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

const socketName = "herdr.sock"

var sessionName = lazyregexp.New(`^[A-Za-z0-9._-]{1,64}$`)

// socketPaths is where Herdr's sockets may be.
type socketPaths struct {
	dir   string // Herdr's config folder
	extra string // HERDR_SOCKET_PATH, which may be empty
}

// sockets returns the socket file of each Herdr session, by the session's name.
// A file may have outlived its server. With an error it returns what it did find.
func (p socketPaths) sockets() (map[string]string, error) {
	found := map[string]string{}
	var files []fs.FileInfo
	var failure error
	note := func(err error) {
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && failure == nil {
			failure = err
		}
	}
	add := func(herdrSession, path string) {
		file, err := os.Stat(path)
		if err != nil {
			note(err)
			return
		}
		for _, other := range files {
			if os.SameFile(file, other) {
				return
			}
		}
		if found[herdrSession] != "" {
			herdrSession = secondName(herdrSession)
		}
		if file.Mode()&fs.ModeSocket != 0 {
			found[herdrSession], files = path, append(files, file)
		}
	}

	// The variable comes first, as it does for Herdr, and under the name that the
	// processes in its panes will give it.
	if p.extra != "" {
		add(session.HerdrSessionAt(p.extra), p.extra)
	}
	add(session.DefaultHerdr, filepath.Join(p.dir, socketName))
	named, err := os.ReadDir(filepath.Join(p.dir, "sessions"))
	note(err)
	for _, entry := range named {
		if sessionName.MatchString(entry.Name()) {
			add(entry.Name(), filepath.Join(p.dir, "sessions", entry.Name(), socketName))
		}
	}
	return found, failure
}

// secondName names a session whose own name another socket has taken. Herdr
// allows no "~" in a name.
func secondName(herdrSession string) string { return herdrSession + "~2" }

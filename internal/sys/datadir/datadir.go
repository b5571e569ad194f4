// Package datadir looks after the data folder: who may enter it, which daemon
// owns it, and the small files by which commands find that daemon.
package datadir

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
	"github.com/natefinch/atomic"

	"whowaits/internal/sys/proc"
)

// Dir is the path of a data folder.
type Dir string

// ErrNoDaemon says that no daemon runs on the folder.
var ErrNoDaemon = errors.New("no daemon is running")

const machineName = "machine-id"

func (d Dir) file(name string) string { return filepath.Join(string(d), name) }

// Database returns the path of the SQLite file.
func (d Dir) Database() string { return d.file("whowaits.db") }

// Spool returns the path of the file in which writes wait for a shared database.
func (d Dir) Spool() string { return d.file("spool.db") }

// Watched returns the path of the note of how far the daemon has watched.
func (d Dir) Watched() string { return d.file("watched") }

// Workspaces returns the path of the list of workspaces that were added while running.
func (d Dir) Workspaces() string { return d.file("workspaces.json") }

// Snapshot returns the path of the copy of what the user has made.
func (d Dir) Snapshot() string { return d.file("snapshot.db") }

// Forgotten returns the path of the record of deletions and revocations.
func (d Dir) Forgotten() string { return d.file("forgotten.jsonl") }

// MachineFile returns the path of the file that holds this computer's id.
func (d Dir) MachineFile() string { return d.file(machineName) }

// Drafts returns the path of a folder that exists only while a backup is unfinished, and says where that is.
func (d Dir) Drafts() string { return d.file("backing-up") }

// StrayLogs returns the paths of write-ahead logs that were moved away for having no database.
func (d Dir) StrayLogs() (paths []string) {
	entries, _ := os.ReadDir(string(d)) // with no data folder there is none
	for _, entry := range entries {
		if strings.Contains(entry.Name(), ".db-wal.") {
			paths = append(paths, d.file(entry.Name()))
		}
	}
	return paths
}

// SmallFiles returns the paths of the small files that a copy of the database is of little use without.
func (d Dir) SmallFiles() []string { return []string{d.MachineFile(), d.Workspaces(), d.Forgotten()} }

// Create makes the folder if need be, and closes it to other users.
func (d Dir) Create() error {
	if err := d.makePrivate(); err != nil {
		return fmt.Errorf("cannot use the data folder: %w; choose another with --data", err)
	}
	return nil
}

// Claim creates the folder, and makes this process its only daemon until
// release is called.
func (d Dir) Claim() (release func(), err error) {
	if err := d.Create(); err != nil {
		return nil, err
	}
	lock := flock.New(d.file("lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data folder: %w; choose another with --data", err)
	}
	if !locked {
		where := ""
		if other, err := d.Daemon(); err == nil {
			where = fmt.Sprintf(" at %s (pid %d)", other.URL, other.Process.PID)
		}
		return nil, fmt.Errorf("whowaits is already running on %s%s; use \"whowaits open\", stop it, or choose another folder with --data", d, where)
	}
	if err := d.finishReplacing(); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	d.dropStaleMark()
	return func() {
		_ = os.Remove(d.file("daemon.json"))
		_ = lock.Unlock()
	}, nil
}

func (d Dir) makePrivate() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(string(d))
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSticky != 0 {
		return fmt.Errorf("%s is shared between users", d)
	}
	return os.Chmod(string(d), 0o700)
}

// MachineID returns this computer's permanent id, making it the first time. If its file is
// missing or damaged, recall gives the id that the history knows it by, or "".
func (d Dir) MachineID(recall func() string) (string, error) {
	if id, err := d.read(machineName); err == nil && uuid.Validate(id) == nil {
		return id, nil
	}
	id, outcome := recall(), "the id was found again in the database"
	if uuid.Validate(id) != nil {
		id, outcome = uuid.NewString(), "this machine has a new id, and its earlier sessions stay under the old one"
	}
	return d.keep(machineName, uuid.Validate, id, outcome)
}

// MakeToken returns the stored admin token, making it the first time.
func (d Dir) MakeToken() (string, error) {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // it never fails
	return d.keep("token", func(token string) error {
		if strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
			return errors.New("it is not one line of ASCII")
		}
		return nil
	}, hex.EncodeToString(random), "there is a new admin token")
}

// Token returns the stored admin token.
func (d Dir) Token() (string, error) { return d.read("token") }

func (d Dir) read(name string) (string, error) {
	data, err := os.ReadFile(d.file(name))
	return strings.TrimSpace(string(data)), err
}

// keep returns what a file holds, after storing fresh if it holds nothing, or fails its check.
func (d Dir) keep(name string, check func(string) error, fresh, outcome string) (string, error) {
	if err := d.Vet(d.file(name), func(data []byte) error {
		if text := strings.TrimSpace(string(data)); text != "" {
			return check(text)
		}
		return nil
	}, fresh, outcome); err != nil {
		return "", err
	}
	if stored, err := d.read(name); stored != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	return fresh, atomic.WriteFile(d.file(name), strings.NewReader(fresh+"\n"))
}

// Address is how this computer reaches a daemon.
type Address struct {
	URL string `json:"url"`
	// Certificate, in DER, is the one to trust at URL if that is HTTPS.
	Certificate []byte `json:"certificate,omitempty"`
	// CertifiedURL is the public URL of a daemon that itself serves HTTPS.
	CertifiedURL string `json:"certified_url,omitempty"`
}

// BrowserURL returns the address to open, which under HTTPS must be one that the user's certificate names.
func (a Address) BrowserURL() string { return cmp.Or(a.CertifiedURL, a.URL) }

// Daemon is the daemon that owns a folder.
type Daemon struct {
	Address
	Process proc.Identity `json:"process"`
}

// Announce records that this process answers at an address.
func (d Dir) Announce(at Address) error {
	self, _ := proc.Identify(os.Getpid())
	data, err := json.Marshal(Daemon{at, self})
	if err != nil {
		return err
	}
	return os.WriteFile(d.file("daemon.json"), data, 0o600)
}

// Daemon returns the running daemon, or ErrNoDaemon. It checks the process: after
// a crash the port may be someone else's, who must not be sent the token.
func (d Dir) Daemon() (Daemon, error) {
	var daemon Daemon
	text, err := d.read("daemon.json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Daemon{}, err
	}
	if json.Unmarshal([]byte(text), &daemon) != nil || !daemon.Process.Alive() {
		return Daemon{}, ErrNoDaemon
	}
	return daemon, nil
}

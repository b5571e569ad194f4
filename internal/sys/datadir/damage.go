package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

const markSuffix = "-damaged"

// MarkDamaged writes a file that says that the database is damaged, and how that showed. It stays until the database is replaced.
func (d Dir) MarkDamaged(sign error) error {
	return os.WriteFile(d.Database()+markSuffix, []byte(sign.Error()), 0o600)
}

// Damage returns what MarkDamaged was given, or nil.
func (d Dir) Damage() error {
	sign, err := os.ReadFile(d.Database() + markSuffix)
	if err != nil || !exists(d.Database()) {
		return nil //nolint:nilerr // there is no mark
	}
	return errors.New(string(sign))
}

// dropStaleMark keeps a new database from inheriting the mark of one that the user has removed.
func (d Dir) dropStaleMark() {
	if !exists(d.Database()) {
		_ = os.Remove(d.Database() + markSuffix) // there is seldom one
	}
}

// SetAside is Replace for the damaged file at path. sign is how the damage showed. write makes
// its successor, and returns for the report what comes of all this, in one line and in full.
func (d Dir) SetAside(path string, sign error, write func(successor string) (outcome, details string, err error)) error {
	name := filepath.Base(path)
	aside, err := d.Replace(Damaged, func(folder string) (string, error) {
		outcome, details, err := write(filepath.Join(folder, name))
		report := fmt.Sprintf("%s was damaged, and is set aside; %s\n\nHow it showed: %v\n\n%s", name, outcome, sign, details)
		return strings.TrimSpace(report) + "\n", err
	})
	if err == nil {
		slog.Warn(aside.Summary, "report", aside.Report())
	}
	return err
}

// Vet sets a small file aside if check finds fault with it, and puts fresh in its place.
// outcome tells the user what comes of that.
func (d Dir) Vet(path string, check func([]byte) error, fresh, outcome string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	sign := check(data)
	if sign == nil {
		return nil
	}
	return d.SetAside(path, sign, func(successor string) (string, string, error) {
		return outcome, "", os.WriteFile(successor, []byte(fresh+"\n"), 0o600)
	})
}

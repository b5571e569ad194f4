package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"whowaits/internal/sys"
)

const (
	forever = "forever"
	maxDays = 36500
)

// Retention are the settings for what the history keeps.
type Retention struct {
	// Excluded are the folders never to index, as absolute paths.
	Excluded []string

	days     days
	resolved []string // Excluded, with their links followed
}

// days is a number of days, where zero is forever.
type days int

func (d *days) Type() string { return "days" }

func (d *days) String() string {
	if *d == 0 {
		return forever
	}
	return strconv.Itoa(int(*d))
}

func (d *days) Set(text string) error {
	n, err := strconv.Atoi(text)
	switch {
	case strings.EqualFold(text, forever):
	case err != nil || n < 1 || n > maxDays:
		return errors.New("not a number of days")
	}
	*d = days(n)
	return nil
}

func (r *Retention) addFlags(f *pflag.FlagSet) {
	f.Var(&r.days, "retention-days", "remove our copy of a session this many `DAYS` after its last activity; a new period hides for 7 days first")
	f.StringSliceVar(&r.Excluded, "exclude", nil, "never index the sessions of these `FOLDERS`; those that are stored are hidden for 7 days, then destroyed")
	exclude := f.Lookup("exclude")
	exclude.Value, exclude.DefValue = oneLine{exclude.Value, exclude.Value.(pflag.SliceValue)}, ""
}

// oneLine is a list that refuses a second line, which pflag's would drop.
type oneLine struct {
	pflag.Value
	pflag.SliceValue
}

func (l oneLine) Set(text string) error {
	if strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		return errors.New("more than one line")
	}
	return l.Value.Set(strings.TrimSpace(text))
}

// Period returns how long a session is kept after its last activity. Zero is forever.
func (r *Retention) Period() time.Duration { return time.Duration(r.days) * 24 * time.Hour }

// settle checks the excluded folders, which Resolve has made absolute, and follows their links.
func (r *Retention) settle(home string) error {
	var folders, targets []string
	for _, folder := range r.Excluded {
		resolved := followLinks(folder)
		_, missing := os.Stat(folder)
		switch {
		case sys.Within(home, folder) || sys.Within(followLinks(home), resolved):
			return invalid("exclude", "exclude has %q, which holds your whole home folder; name the folders in it", folder)
		case missing != nil && strings.ContainsAny(folder, "*?"):
			return invalid("exclude", "exclude has %q, but takes no patterns; name a folder, and all that is in it is covered", folder)
		case missing != nil && looksLikeMany(folder):
			return invalid("exclude", "exclude has %q, which looks like several folders; put commas between them, or in the file write a list", folder)
		case slices.Contains(folders, folder):
			continue
		}
		folders, targets = append(folders, folder), append(targets, resolved)
	}
	r.Excluded, r.resolved = folders, targets
	return nil
}

func looksLikeMany(text string) bool {
	text = strings.TrimPrefix(text, filepath.VolumeName(text))
	return slices.ContainsFunc([]string{":/", ":~", ";/", ";~", " /", " ~/", ",/", ",~"}, func(joint string) bool { return strings.Contains(text, joint) })
}

// Covering returns the excluded folder that is, or holds, directory, or else "". It
// follows links, so it may wait on the disk.
func (r *Retention) Covering(directory string) string {
	directory = filepath.Clean(directory)
	resolved := followLinks(directory)
	for i, folder := range r.Excluded {
		if sys.Within(directory, folder) || sys.Within(resolved, r.resolved[i]) {
			return folder
		}
	}
	return ""
}

// MayCover is Covering for a directory that may be unknown, and so in any excluded folder.
func (r *Retention) MayCover(directory string) bool {
	return len(r.Excluded) > 0 && (!filepath.IsAbs(directory) || r.Covering(directory) != "")
}

// followLinks resolves as much of path as exists.
func followLinks(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(followLinks(parent), filepath.Base(path))
	}
	return path
}

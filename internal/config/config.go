// Package config gathers the settings. Each has one name in three spellings,
// and the first that is set wins: the flag --timeline-days, the variable
// WHOWAITS_TIMELINE_DAYS, and the key timeline_days in the settings file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"whowaits/internal/sys"
)

// Settings are all that a user can set.
type Settings struct {
	Data           string
	DB             string // a PostgreSQL URL; empty for SQLite in the data folder
	Addr           string
	Machine        string
	NoOpen         bool
	NoLink         bool
	AllowedHosts   []string
	AllowPlainHTTP bool
	Timeline       bool
	TimelineDays   int
	AgentFolders   []string // further folders of the agents, each as NAME=FOLDER with an absolute path
	Retention      Retention
	Hosting        Hosting
	Remote         Remote
	Notify         Notify
	Log            Log
	Prices         []Price // only the file has them

	// File is the settings file, which need not exist.
	File string
	// DataGuessed says that Data is the default, and that a fault may hide another.
	// With no home folder, Data is empty.
	DataGuessed bool
	// Home is the user's home folder.
	Home string
	// Token is the admin token, if the environment gives one. It has no flag,
	// which other users could read in the process list.
	Token string

	file   string
	common *pflag.FlagSet
	serve  *pflag.FlagSet
	all    *pflag.FlagSet

	origins map[string]origin // by a flag's name
	faults  []error
	lost    error // the first fault that leaves in doubt where the history is
	doubt   error // the first that leaves in doubt which folders are excluded
}

// New returns the default settings. presets name the agents that can be hosted with no definition.
func New(presets ...string) *Settings {
	s := &Settings{common: pflag.NewFlagSet("", pflag.ContinueOnError), serve: pflag.NewFlagSet("", pflag.ContinueOnError)}
	s.common.StringVar(&s.file, "config", "", "read the settings from this `FILE` (default ~/.config/whowaits/config.toml)")
	s.common.StringVar(&s.Data, "data", "", "keep the history and the token in this `DIR` (default ~/.local/share/whowaits)")

	s.serve.StringVar(&s.Addr, "addr", "127.0.0.1:4177", "listen on this `HOST:PORT`")
	s.serve.StringVar(&s.DB, "db", "", "share the PostgreSQL database at this `URL` with other machines; WHOWAITS_DB keeps a password out of the process list")
	s.serve.StringVar(&s.Machine, "machine", "", "label this computer's sessions with this `NAME` (default: its host name)")
	s.serve.BoolVar(&s.NoOpen, "no-open", false, "do not open the browser")
	s.serve.BoolVar(&s.NoLink, "no-link", false, "print no sign-in link, for when the output goes to a log")
	s.serve.StringSliceVar(&s.AllowedHosts, "allowed-hosts", nil, "also answer under these host `NAMES`, such as a proxy's")
	s.serve.BoolVar(&s.AllowPlainHTTP, "allow-plain-http", false, "allow an address beyond loopback, where tokens travel unencrypted")
	s.serve.BoolVar(&s.Timeline, "timeline", true, "record changes of status; --timeline=false turns that off")
	wholeVar(s.serve, &s.TimelineDays, "timeline-days", 90, "keep timeline entries for this many `DAYS`")
	s.addFoldersFlag()
	s.Retention.addFlags(s.serve)
	s.Hosting.presets = presets
	s.Hosting.addFlags(s.serve)
	s.Remote.addFlags(s.serve)
	s.Notify.addFlags(s.serve)
	s.Log.addFlags(s.serve)

	s.all, s.origins = pflag.NewFlagSet("", pflag.ContinueOnError), map[string]origin{}
	s.all.AddFlagSet(s.common)
	s.all.AddFlagSet(s.serve)
	return s
}

// CommonFlags are the flags of every command.
func (s *Settings) CommonFlags() *pflag.FlagSet { return s.common }

// ServeFlags are the flags of the daemon.
func (s *Settings) ServeFlags() *pflag.FlagSet { return s.serve }

// Resolve fills in what no flag has set, from the environment and then the settings
// file. It takes all that it can, and returns a sentence for each thing that it cannot.
// Any of those stops the daemon: see CheckServe. The error is one of them that stops
// every command, since it leaves in doubt where the history is.
func (s *Settings) Resolve(getenv func(string) string) (faults []string, err error) {
	s.Token = strings.TrimSpace(getenv("WHOWAITS_TOKEN"))
	s.Home = cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	if s.Home == "" {
		s.Data = "" // which may need expanding
		s.fault("data", errors.New("HOME is not set; set it to the folder that holds your agents' files"))
	} else {
		s.fill(getenv)
	}
	for _, fault := range s.faults {
		faults = append(faults, fault.Error())
	}
	return faults, s.lost
}

func (s *Settings) fill(getenv func(string) string) {
	xdg := func(variable, fallback string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "whowaits")
		}
		return filepath.Join(s.Home, fallback, "whowaits")
	}
	s.fillFromVariables(getenv)
	s.expand("config")
	s.File = cmp.Or(s.file, filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "config.toml"))
	s.fillFromFile()
	for _, name := range []string{"data", "exclude", "workspace", "tls-cert", "tls-key"} {
		s.expand(name)
	}
	s.expandFolders()
	if s.Data == "" {
		data, err := filepath.Abs(xdg("XDG_DATA_HOME", ".local/share"))
		if err != nil {
			s.fault("data", fmt.Errorf("find the data folder: %w", err))
		}
		s.Data, s.DataGuessed = data, s.lost != nil
	}
}

// set sets f to value. from names where that came from.
func set(f *pflag.Flag, from, value string) error {
	if f.Value.Set(strings.TrimSpace(value)) != nil {
		return fmt.Errorf("%s is %q; set it to %s", from, value, Expected(f))
	}
	return nil
}

// Expected says in words what f takes.
func Expected(f *pflag.Flag) string {
	if f.Name == foldersName {
		return foldersForm
	}
	switch f.Value.Type() {
	case "bool":
		return "true or false"
	case "int":
		return "a whole number, in digits only"
	case "float64":
		return "a number, such as 20 or 12.5"
	case "days":
		return fmt.Sprintf("a whole number of days from 1 to %d, in digits only, or %q", maxDays, forever)
	case "choice":
		return "one of " + strings.Join(Choices(f), ", ")
	case "duration":
		return `a length of time, such as "90s" or "30m", with no thousands separator`
	case "stringSlice", "stringArray":
		return `a list of strings: ["a", "b"] in the file, or else a,b on one line`
	default:
		return "a string, in quotes"
	}
}

// CheckServe completes the daemon's settings, and reports the first that it cannot run with.
func (s *Settings) CheckServe() error {
	if len(s.faults) > 0 {
		return s.faults[0]
	}
	if err := s.settle(); err != nil {
		return s.located(err)
	}
	for _, folder := range s.Retention.Excluded {
		if _, err := os.Stat(folder); err != nil {
			slog.Warn("an excluded folder does not exist; check its spelling", "folder", folder)
		}
	}
	return nil
}

func (s *Settings) settle() error {
	host, port, err := net.SplitHostPort(s.Addr)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return invalid("addr", "the address %q is not HOST:PORT; use --addr 127.0.0.1:4177, for example", s.Addr)
	}
	if err := s.Remote.settle(s.AllowPlainHTTP); err != nil {
		return err
	}
	if !sys.IsLoopback(host) && !s.Remote.TLS() && !s.AllowPlainHTTP {
		return invalid("addr", "the address %s is open to the network, where tokens would travel unencrypted; "+
			"use 127.0.0.1 behind an HTTPS proxy, give --tls-cert and --tls-key, or add --allow-plain-http", s.Addr)
	}
	if s.DB != "" && !strings.HasPrefix(s.DB, "postgres://") && !strings.HasPrefix(s.DB, "postgresql://") {
		return invalid("db", "db must be a URL that begins with postgres://; for SQLite leave it out, and choose the folder with --data")
	}
	if s.TimelineDays < 1 || s.TimelineDays > maxDays {
		return invalid("timeline-days", "timeline_days is %d; set it to between 1 and %d, or use --timeline=false", s.TimelineDays, maxDays)
	}
	if err := s.Retention.settle(s.Home); err != nil {
		return err
	}
	if err := s.Notify.settle(); err != nil {
		return err
	}
	return s.Hosting.settle(func(name string) func(string) (string, error) { return s.program(!s.origins[name].inFile) })
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whowaits/internal/daemon"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/recovery"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
	"whowaits/internal/sys/datadir"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FOLDER",
		Short: "Copy the history to a new folder",
		Long: "Copy the history and its originals to a new folder that only you can read, and check the copy.\n" +
			"The daemon may be running. \"whowaits restore\" merges it back in.",
		Example: "  whowaits backup ~/backups/whowaits-$(date +%F)",
		Args:    takes("FOLDER"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.backUp(cmd.Context(), args[0]) },
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FOLDER",
		Short: "Merge a backup into the history",
		Long: "Merge a backup into the history. Stop the daemon first. All that is there stays, and so do your\n" +
			"present names, pins and groups. Deleted sessions and revoked devices do not come back.",
		Example: "  whowaits restore ~/backups/whowaits-2026-03-01",
		Args:    takes("FOLDER"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.restore(cmd.Context(), args[0]) },
	}
}

func (a *app) backUp(ctx context.Context, folder string) error {
	dir := datadir.Dir(a.settings.Data)
	if a.settings.DB != "" || wasShared(dir) {
		return fmt.Errorf(`the history is in the shared PostgreSQL database; back that up with "pg_dump --format=custom", and then copy these `+
			"from %s and from each other machine's data folder, since no dump has them: %s", dir, strings.Join(notInADump(dir), ", "))
	}
	if err := needHistory(dir); err != nil {
		return err
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	copied, err := recovery.Backup(ctx, dir, folder)
	if store.IsDamage(err) && dir.MarkDamaged(err) == nil {
		return fmt.Errorf(`%w; start "whowaits serve" again, which rebuilds it, and then back up`, err)
	} else if err != nil {
		return err
	}
	printf(a.Stdout, "Backed up %s to %s\n", session.Plural(copied.Sessions, "session"), folder)
	a.warnOfDamage(copied)
	return nil
}

// notInADump names what a backup holds besides the database.
func notInADump(dir datadir.Dir) []string {
	names := []string{filepath.Base(string(originals.In(string(dir)))) + "/"}
	for _, path := range dir.SmallFiles() {
		names = append(names, filepath.Base(path))
	}
	return names
}

func (a *app) warnOfDamage(copied recovery.Copied) {
	for _, path := range copied.Damaged {
		printf(a.Stderr, "Part of this original cannot be read, and the rest was copied: %s\n", path)
	}
	if copied.LostOutputs > 0 {
		printf(a.Stderr, "Lost with originals that are missing or damaged: %s\n", session.Plural(copied.LostOutputs, "tool output"))
	}
}

// wasShared reports whether a folder's latest daemon used a shared database, whose URL
// only that daemon may have been given.
func wasShared(dir datadir.Dir) bool {
	return lastWritten(dir.Spool()).After(lastWritten(dir.Database()))
}

func lastWritten(database string) (last time.Time) {
	for _, path := range []string{database, database + "-wal"} {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

func (a *app) restore(ctx context.Context, folder string) error {
	if a.settings.DB != "" {
		return errors.New(`the history is in the shared PostgreSQL database; restore that with "pg_restore"`)
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	dir, backup := datadir.Dir(a.settings.Data), datadir.Dir(folder)
	if _, err := os.Stat(backup.Database()); err != nil {
		return fmt.Errorf(`%s is not a folder that "whowaits backup" made: %w`, folder, err)
	}
	release, err := claimFor("restore", dir)
	if err != nil {
		return err
	}
	defer release()
	copied, err := recovery.Restore(ctx, backup, dir, func() (session.Machine, error) { return daemon.ThisMachine(dir, a.settings) })
	if err != nil {
		return err
	}
	printf(a.Stdout, "Restored %s into %s. Start \"whowaits serve\", which reads them in.\n", session.Plural(copied.Sessions, "session"), dir)
	a.warnOfDamage(copied)
	return nil
}

// needHistory fails if dir has no SQLite database.
func needHistory(dir datadir.Dir) error {
	if _, err := os.Stat(dir.Database()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no history at %s; name its folder with --data", dir.Database())
	}
	return nil
}

// claimFor takes dir for a command that cannot run beside its daemon.
func claimFor(command string, dir datadir.Dir) (release func(), err error) {
	if running, err := dir.Daemon(); err == nil {
		return nil, fmt.Errorf("whowaits is running on %s (pid %d); stop it, %s, and start it again", dir, running.Process.PID, command)
	}
	return dir.Claim()
}

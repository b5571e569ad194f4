package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
)

var scopes = []string{string(session.ScopeTurn), string(session.ScopeSession), string(session.ScopeUncommitted), string(session.ScopeBranch)}

func (a *app) changesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changes ID [PATH]",
		Short: "List the files that a session changed, or print the diff of one",
		Long: "List the files that a session changed. With PATH, as the list has it, print that file's diff.\n\n" +
			"The scopes turn and session come from the session's record, which lacks what shell commands did.\n" +
			"The scopes uncommitted and branch come from git, in the session's folder.",
		Example: "  whowaits changes 5d0a1960\n  whowaits changes 5d0a1960 --scope turn\n  whowaits changes 5d0a1960 src/cart.ts --scope branch",
	}
	scope := cmd.Flags().String("scope", string(session.ScopeSession), "which changes: "+strings.Join(scopes, ", "))
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(scopes, cobra.ShellCompDirectiveNoFileComp))
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !slices.Contains(scopes, *scope) {
			return usageError{cmd, errors.New("--scope takes one of " + strings.Join(scopes, ", "))}
		}
		if len(args) < 2 {
			return takes("ID")(cmd, args)
		}
		return takes("ID", "PATH")(cmd, args)
	}
	path := ""
	return reader(a, cmd, func(ctx context.Context, c *client.Client, args []string) (changes wire.Changes, err error) {
		found, err := c.Resolve(ctx, args[0])
		if err != nil {
			return changes, err
		}
		if len(args) > 1 {
			path = strings.TrimPrefix(args[1], "./")
		}
		changes, err = c.Changes(ctx, found.ID, session.Scope(*scope), path)
		if err == nil && path != "" && len(changes.Files) == 0 {
			err = fmt.Errorf("%q is not among the changes in the scope %s; without a path, this command lists them", path, *scope)
		}
		return changes, err
	}, func(changes wire.Changes) {
		if path == "" {
			a.printChanges(&changes)
		} else {
			a.printDiff(&changes.Files[0])
		}
	})
}

func (a *app) printChanges(c *wire.Changes) {
	width := 0
	for _, f := range c.Files {
		width = max(width, len(lineCounts(&f)))
	}
	for _, f := range c.Files { // not as a table, which would alter the spaces in a name
		printf(a.Stdout, "%-8s  %-*s  %s\n", f.Status, width, lineCounts(&f), client.JoinKnown("  ", fileName(&f), fileNotes(&f)))
	}
	total := client.Counts(len(c.Files)+c.More, c.Added, c.Removed)
	if len(c.Files) == 0 {
		total = "No changes"
	}
	if c.Base != "" {
		total += " against " + c.Base
	}
	if c.Root != "" {
		total += " in " + c.Root
	}
	printf(a.Stdout, "%s\n", visible(total))
	if len(c.Files) == 0 && !c.Scope.FromGit() {
		printf(a.Stdout, "What shell commands did is in no record; --scope uncommitted shows it.\n")
	}
	if c.More > 0 {
		printf(a.Stdout, "%d of them are not listed.\n", c.More)
	}
	if c.Note != "" {
		printf(a.Stdout, "%s\n", oneLine(c.Note))
	}
	for _, other := range c.Shared {
		who := oneLine(client.JoinKnown(" ", shortID(other.ID), other.Title))
		if len(other.Files) > 0 {
			printf(a.Stdout, "Also edited by the live session %s: %s\n", who, visible(strings.Join(other.Files, ", ")))
		} else if c.Scope.FromGit() {
			printf(a.Stdout, "This may include the work of the live session %s, in the same folder.\n", who)
		}
	}
}

func lineCounts(f *session.ChangedFile) string {
	if f.Binary {
		return "binary"
	}
	return fmt.Sprintf("+%d -%d", f.Added, f.Removed)
}

func fileName(f *session.ChangedFile) string {
	return visible(client.JoinKnown(" → ", f.OldPath, f.Path))
}

// fileNotes returns, in brackets, what a reader must know of a file's counts and hunks.
func fileNotes(f *session.ChangedFile) string {
	notes := oneLine(f.Note)
	if f.InOrder {
		notes = client.JoinKnown("; ", notes, "edits in order, not one net diff")
	}
	if f.Incomplete {
		notes = client.JoinKnown("; ", notes, "the record lacks some lines")
	}
	if notes == "" {
		return ""
	}
	return "(" + notes + ")"
}

func (a *app) printDiff(f *session.ChangedFile) {
	printf(a.Stdout, "%s\n", client.JoinKnown("  ", string(f.Status), lineCounts(f), fileName(f), fileNotes(f)))
	for _, h := range f.Hunks {
		count := func(mark string) int {
			return strings.Count("\n"+h.Lines, "\n"+mark) + strings.Count("\n"+h.Lines, "\n ")
		}
		header := "@@"
		if h.Old > 0 || h.New > 0 {
			header = fmt.Sprintf("@@ -%d,%d +%d,%d @@", h.Old, count("-"), h.New, count("+"))
		}
		printf(a.Stdout, "%s\n", visible(client.JoinKnown(" ", header, h.Heading, h.Options)))
		oldLeft, newLeft := count("-"), count("+")
		for line := range strings.Lines(h.Lines) {
			printf(a.Stdout, "%s\n", visible(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
			isOld, isNew := line[0] != '+', line[0] != '-'
			if isOld {
				oldLeft--
			}
			if isNew {
				newLeft--
			}
			if isOld && oldLeft == 0 && h.OldUnended || isNew && newLeft == 0 && h.NewUnended {
				printf(a.Stdout, "\\ No newline at end of file\n")
			}
		}
	}
	if f.Cut {
		printf(a.Stdout, "The diff is cut here, at 1 MiB.\n")
	}
}

// visible spells out what a terminal would obey. Unlike plain it drops nothing, since code under review must show whole.
func visible(line string) string {
	var out strings.Builder
	for _, r := range line {
		if r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

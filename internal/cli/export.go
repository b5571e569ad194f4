package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"whowaits/internal/history/export"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export ID",
		Short: "Write a session as Markdown, JSON, one HTML file or its original",
		Long: "Write a session as Markdown, JSON or one self-contained HTML file.\n" +
			"The format original is the agent's own transcript; zip adds its subagents' and large tool results.\n" +
			"ID may be any part of its id that no other has.",
		Example: "  whowaits export 5d0a1960 | less\n  whowaits export 5d0a1960 --redact -o session.html\n" +
			"  whowaits export 5d0a1960 --format original | jq .type",
		Args: takes("ID"),
	}
	name := cmd.Flags().String("format", "", "md, json, html, original or zip (default: by the extension of FILE, else md)")
	file := cmd.Flags().StringP("output", "o", "", "write this `FILE` instead of standard output")
	redact := cmd.Flags().Bool("redact", false, "hide the secrets that can be recognised; others may remain")
	asJSON := cmd.Flags().Bool("json", false, "the same as --format json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *asJSON && *name != "" {
			return usageError{cmd, errors.New("give --format or --json, not both")}
		} else if *asJSON {
			*name = "json"
		}
		format, known := export.ParseFormat(cmp.Or(*name, strings.TrimPrefix(filepath.Ext(*file), ".")))
		if !known && *name != "" {
			return usageError{cmd, fmt.Errorf("--format takes md, json, html, original or zip, not %q", *name)}
		}
		if format.Raw() && *redact {
			return usageError{cmd, errors.New("an original is the agent's own bytes, and cannot be redacted; give --redact with md, json or html")}
		}
		c, id, err := a.findSession(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		content, err := c.Export(cmd.Context(), id, string(cmp.Or(format, export.Markdown)), *redact)
		if err != nil {
			return err
		}
		defer func() { _ = content.Close() }()
		if *file != "" && *file != "-" {
			if err := save(*file, content, format); err != nil {
				return fmt.Errorf("cannot write %s: %w", *file, cause(err))
			}
			return nil
		}
		err = copyExport(a.Stdout, content, format)
		if err != nil && !errors.Is(err, errZipOnTerminal) {
			return fmt.Errorf("the export is incomplete: %w", cause(err))
		}
		return err
	}
	return cmd
}

var errZipOnTerminal = errors.New("a zip file is not for a terminal; give -o FILE, or a pipe")

// copyExport copies an export. For a terminal, an original's control characters become JSON
// escapes. No other format holds any.
func copyExport(w io.Writer, content io.Reader, format export.Format) error {
	switch {
	case !format.Raw() || !isTerminal(w):
		_, err := io.Copy(w, content)
		return err
	case format == export.Zip:
		return errZipOnTerminal
	default:
		return export.Escape(w, content)
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// cause leaves out the name of a temporary file, and puts a broken download in words.
func cause(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the daemon broke off; its log says why")
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// save replaces a file with all of content or not at all, readable by its owner alone.
// A link is followed, and a device or a pipe is written in place.
func save(name string, content io.Reader, format export.Format) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(copyExport(file, content, format), file.Close())
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	draft, err := os.CreateTemp(filepath.Dir(name), ".whowaits-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = io.Copy(draft, content)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(draft.Name(), name)
}

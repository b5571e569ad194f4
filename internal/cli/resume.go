package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/session"
)

func (a *app) resumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume ID",
		Short: "Go on with a session in its own agent",
		Long: "Runs the agent's own resume command in the folder where the session began.\n" +
			"If the agent has deleted the session's transcript, it offers to put that back first.\n" +
			"ID may be any part of its id that no other has.",
		Example: "  whowaits resume 5d0a1960\n  whowaits resume 5d0a1960 --print",
		Args:    takes("ID"),
	}
	show := cmd.Flags().Bool("print", false, "print the command instead of running it")
	asJSON := cmd.Flags().Bool("json", false, "print the command as JSON instead of running it")
	force := cmd.Flags().Bool("force", false, "resume even if the session is still running")
	putBack := cmd.Flags().Bool("put-back", false, "put a deleted transcript back without asking")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *putBack && (*show || *asJSON) {
			return usageError{cmd, errors.New("--print and --json write nothing, so they do not go with --put-back")}
		}
		c, id, err := a.findSession(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		how, err := c.Resume(cmd.Context(), id)
		if err != nil && !*show && !*asJSON && (*putBack || isTerminal(a.Stdin)) {
			err = a.offerPutBack(cmd.Context(), c, id, *putBack, err)
			if err == nil {
				how, err = c.Resume(cmd.Context(), id)
			}
		}
		if err != nil {
			return fmt.Errorf("cannot resume: %w", err)
		}
		switch {
		case *asJSON:
			return a.printJSON(how)
		case how.Running && *show:
			a.complain("this session is still running")
		case how.Running && !*force:
			return errors.New("this session is still running, and two processes would write to one transcript; end it first, or add --force")
		}
		if how.Note != "" {
			a.complain(how.Note)
		}
		if *show {
			printf(a.Stdout, "%s\n", plain(how.Command))
			return nil
		}
		for _, entry := range how.Environ {
			name, value, _ := strings.Cut(entry, "=")
			if err := os.Setenv(name, value); err != nil {
				return fmt.Errorf("cannot resume: %w", err)
			}
		}
		return a.execAgent(how.Argv, how.Directory)
	}
	return cmd
}

// offerPutBack puts a session's files back if that would end the refusal to resume it, and the user agrees.
func (a *app) offerPutBack(ctx context.Context, c *client.Client, id string, agreed bool, refusal error) error {
	transcript, err := c.Transcript(ctx, id)
	if err != nil || transcript.State != "restorable" {
		return refusal
	}
	if !agreed {
		reason := oneLine(transcript.Reason)
		printf(a.Stdout, "%s%s. whowaits has a copy, and would add\n  %s\n", strings.ToUpper(reason[:1]), reason[1:], describeFiles(transcript.Files))
		asker := installer{app: a, answers: bufio.NewReader(a.Stdin)}
		agreed, _ = asker.confirm(ctx, "Put it back and resume?")
		if !agreed { // no answer is no
			return errors.New("nothing was put back")
		}
	}
	done, err := c.PutBack(ctx, id)
	if len(done.Files) > 0 {
		a.complain("put back " + describeFiles(done.Files))
	}
	return err
}

func describeFiles(paths []string) string {
	if len(paths) == 1 {
		return plain(paths[0])
	}
	return plain(paths[0]) + " and " + session.Plural(len(paths)-1, "other file")
}

// execAgent replaces this process with a program, so that the terminal, signals, job
// control and exit code are that program's own. ThisProcess has already taken our
// secrets out of the environment.
func (a *app) execAgent(argv []string, directory string) error {
	program, err := exec.LookPath(argv[0])
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("cannot resume: %s is not on your PATH", argv[0])
	} else if err != nil {
		return fmt.Errorf("cannot resume: %w", err)
	}
	if err := os.Chdir(directory); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot resume: the session's folder, %s, no longer exists", directory)
	} else if err != nil {
		return fmt.Errorf("cannot resume: %w", err)
	}
	if runtime.GOOS == "windows" {
		return a.runAttached(program, argv[1:])
	}
	if err := os.Setenv("PWD", directory); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s: %w", program, syscall.Exec(program, argv, os.Environ()))
}

// runAttached runs the program as a child, on a system that has no exec.
func (a *app) runAttached(program string, args []string) error {
	// npm installs an agent as a batch file, whose arguments cmd.exe reads as its own.
	if strings.ContainsAny(strings.Join(args, ""), `&|<>^%!"()`) {
		return errors.New("cannot resume: the session's id holds characters that cmd.exe would act on")
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the agent
	child := exec.Command(program, args...)              //nolint:noctx // only the user ends it
	child.Stdin, child.Stdout, child.Stderr = a.Stdin, a.Stdout, a.Stderr
	return child.Run() // an *exec.ExitError is an exitError
}

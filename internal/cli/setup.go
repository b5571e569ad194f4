package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/install/setup"
	"whowaits/internal/sys/datadir"
)

// installer is one run of "whowaits setup".
type installer struct {
	*app
	yes, remove bool
	hide        *bool         // nil leaves the choice as it is
	line        *bool         // likewise for the status line
	answers     *bufio.Reader // nil if nobody can answer
	folders     []string      // the further folders that were named, as AGENT=FOLDER
}

var errNoAnswer = errors.New("no answer, so nothing more was changed; run setup in a terminal, or add --yes")

func (a *app) setupCommand() *cobra.Command {
	in := &installer{app: a}
	var hide, line bool
	hiders := promptHiders()
	cmd := &cobra.Command{
		Use:   "setup [AGENT...]",
		Short: "Add hooks to your agents, so that they say when they wait",
		Long: "Add hooks to your agents, so that they say when they wait and what they ask.\n\n" +
			"With no AGENT, sets up each one that is on PATH. Shows each change and asks first.\n" +
			"An AGENT is set up in each of its agent_folders too; AGENT=FOLDER means that folder alone.",
		Example: "  whowaits setup\n" +
			"  whowaits setup " + exampleAgent() + " --yes\n" +
			"  whowaits setup " + hiders[0] + " --hide-prompt\n" +
			"  whowaits setup " + lineTakers()[0] + " --status-line\n" +
			"  whowaits setup --remove",
		RunE: func(cmd *cobra.Command, names []string) error {
			agents, err := in.choose(names)
			if err == nil && cmd.Flags().Changed("hide-prompt") {
				in.hide, err = &hide, in.checkHiding(agents)
			}
			if err == nil && cmd.Flags().Changed("status-line") {
				in.line, err = &line, in.checkLine(agents)
			}
			if err != nil {
				return usageError{cmd, err}
			}
			return in.run(cmd.Context(), agents, len(names) > 0)
		},
	}
	cmd.Flags().BoolVarP(&in.yes, "yes", "y", false, "make the changes without asking")
	cmd.Flags().BoolVar(&in.remove, "remove", false, "take the hooks out again")
	cmd.Flags().BoolVar(&hide, "hide-prompt", false,
		"answer "+strings.Join(hiders, " and ")+" from whowaits instead of their terminal; =false undoes it")
	cmd.Flags().BoolVar(&line, "status-line", false,
		"read the usage windows and context of "+strings.Join(lineTakers(), " and ")+" through its status line; =false undoes it")
	return cmd
}

func (a *app) agentEnv() agent.Env {
	return agent.Env{Home: a.settings.Home, Data: a.settings.Data, Getenv: a.Getenv, Further: a.settings.AgentFolders}
}

func takesHooks(a agent.Agent) bool { return a.Hooks != nil }

// promptHiders names the agents that --hide-prompt is for.
func promptHiders() []string {
	return all.Known().Where(func(a agent.Agent) bool { return takesHooks(a) && a.Hooks.HidesPrompt }).Names()
}

func takesLine(a agent.Agent) bool { return takesHooks(a) && a.Hooks.StatusLine != nil }

// lineTakers names the agents that --status-line is for.
func lineTakers() []string { return all.Known().Where(takesLine).Names() }

// checkLine refuses --status-line where it would do nothing.
func (in *installer) checkLine(agents []agent.Agent) error {
	if in.remove {
		return errors.New("give --remove or --status-line, not both; --status-line=false takes out only that")
	}
	if !slices.ContainsFunc(agents, takesLine) {
		return errors.New("--status-line is only for " + strings.Join(lineTakers(), " and "))
	}
	return nil
}

// choose returns the agents named or, with no names, all that take hooks.
func (in *installer) choose(names []string) (agent.Set, error) {
	known := all.Known().Where(takesHooks).Names()
	for _, given := range names {
		name, _, inFolder := strings.Cut(given, "=")
		if slices.Contains(all.Known().Names(), name) && !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s needs no setup: whowaits follows it as it is", name)
		}
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown agent %q (choose from %s)", name, strings.Join(known, ", "))
		}
		if inFolder {
			entry, err := in.settings.AgentFolder(given)
			if err != nil {
				return nil, fmt.Errorf("setup was given %w", err)
			}
			in.folders = append(in.folders, entry)
		}
	}
	env := in.agentEnv()
	env.Further = slices.Concat(in.folders, env.Further)
	agents := all.Agents(env).Where(takesHooks).Where(func(a agent.Agent) bool {
		return len(names) == 0 || slices.Contains(names, a.Name) || slices.Contains(in.folders, a.Key())
	})
	for _, entry := range in.folders {
		name, folder, _ := strings.Cut(entry, "=")
		if !isFolder(folder) {
			return nil, fmt.Errorf("%s is not there; mount or make it first", folder)
		}
		if !slices.ContainsFunc(agents, func(a agent.Agent) bool { return a.Key() == entry }) {
			return nil, fmt.Errorf(`%s takes no hooks of its own; run "whowaits setup %s"`, folder, name)
		}
	}
	return agents, nil
}

// reasonToPass returns why a further folder that was not named is left alone, or "".
func (in *installer) reasonToPass(a agent.Agent) string {
	switch {
	case a.Folder == "" || slices.Contains(in.folders, a.Key()):
		return ""
	case a.Away():
		return "the folder is missing or empty"
	case setup.ForOtherData(a, in.settings.Data): // a change would be synced back to that machine
		return "its hooks are for another data folder, perhaps another machine's"
	}
	return ""
}

// checkHiding refuses --hide-prompt where it would do nothing.
func (in *installer) checkHiding(agents []agent.Agent) error {
	if in.remove {
		return errors.New("give --remove or --hide-prompt, not both")
	}
	if !slices.ContainsFunc(agents, func(a agent.Agent) bool { return a.Hooks.HidesPrompt }) {
		return errors.New("--hide-prompt is only for " + strings.Join(promptHiders(), " and "))
	}
	return nil
}

func (in *installer) run(ctx context.Context, agents []agent.Agent, named bool) error {
	if file, isFile := in.Stdin.(*os.File); in.Stdin != nil && (!isFile || term.IsTerminal(int(file.Fd()))) {
		in.answers = bufio.NewReader(in.Stdin)
	}
	var failed []string
	var unanswered error
	for _, a := range agents {
		a.Label = a.Title()
		if !named && !in.remove && setup.Locate(a.Name, in.Getenv) == "" {
			printf(in.Stdout, "%s: not on PATH. To set it up anyway: whowaits setup %s\n", a.Label, shellquote.Join(a.Key()))
			continue
		}
		if reason := in.reasonToPass(a); reason != "" {
			printf(in.Stdout, "%s: left as it is, since %s. To go ahead, give setup %s\n", a.Label, reason, shellquote.Join(a.Key()))
			continue
		}
		switch err := in.edit(ctx, a); {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case errors.Is(err, errNoAnswer):
			unanswered = err
		case err != nil:
			in.complain(fmt.Sprintf("%s was left as it is: %v", a.Label, err))
			failed = append(failed, a.Label)
		}
	}
	if len(failed) > 0 {
		if unanswered != nil {
			in.complain(unanswered.Error())
		}
		return fmt.Errorf("could not change the settings of %s", strings.Join(failed, ", "))
	}
	return unanswered
}

func (in *installer) edit(ctx context.Context, a agent.Agent) error {
	plan, unchanged, changed := setup.Install, "already set up", "set up"
	if in.remove {
		plan, unchanged, changed = setup.Remove, "nothing to remove", "hooks removed"
	}
	change, err := plan(a, in.settings.Data)
	if err == nil && in.line != nil && takesLine(a) {
		err = change.SetStatusLine(a, in.settings.Data, *in.line)
	}
	if err != nil {
		return err
	}
	if !change.Empty() {
		printf(in.Stdout, "\n%s\n%s", a.Label, plain(change.Diff()))
		if change.Moves && a.Hooks.TrustStep != "" {
			printf(in.Stdout, "This moves hooks that come after ours, so %s will ask you to trust them again.\n", a.Label)
		}
		if agreed, err := in.confirm(ctx, "Make this change?"); !agreed {
			printf(in.Stdout, "%s: left as it is.\n", a.Label)
			return err
		}
	}
	if !in.remove {
		if err := datadir.Dir(in.settings.Data).Create(); err != nil {
			return err
		}
		if err := setup.CopyProgram(in.settings.Data); err != nil {
			return err
		}
	}
	if change.Empty() {
		changed = unchanged
	} else if err := change.Apply(); err != nil {
		return err
	}
	printf(in.Stdout, "%s: %s.\n", a.Label, changed)
	// The choice to hide prompts is one for all of an agent's folders.
	if in.remove && a.Folder != "" {
		return nil
	} else if in.remove {
		return setup.SetHidePrompt(a, in.settings.Data, false)
	}
	in.advise(a, !change.Empty())
	if !a.Hooks.HidesPrompt || in.hide == nil || a.Folder != "" && len(in.folders) == 0 {
		return nil
	}
	return in.setHiding(ctx, a, *in.hide)
}

// setHiding lets a's hook wait, once the user has read what that costs, or ends that.
func (in *installer) setHiding(ctx context.Context, a agent.Agent, hide bool) error {
	result := "prompts show in the terminal, and its hook takes no answers"
	if hide {
		printf(in.Stdout, "\nWhile our hook waits for your answer, %s shows no prompt in its terminal. You then\n"+
			"answer from the dashboard, a phone or \"whowaits answer\". With no daemon running, it prompts as before.\n", a.Label)
		if agreed, err := in.confirm(ctx, "Hide the terminal's prompt?"); !agreed {
			return err
		}
		result = "prompts come to whowaits. To undo: whowaits setup " + a.Name + " --hide-prompt=false"
	}
	if err := setup.SetHidePrompt(a, in.settings.Data, hide); err != nil {
		return err
	}
	printf(in.Stdout, "%s: %s.\n", a.Label, result)
	return nil
}

// advise says what is left for the user to do.
func (in *installer) advise(a agent.Agent, changed bool) {
	switch found := setup.Inspect(a, in.settings.Data); {
	case found.State == setup.SwitchedOff:
		printf(in.Stdout, "  The hooks are %s: %s.\n", oneLine(found.Detail), found.Fix)
	case found.State == setup.Untrusted, changed && a.Hooks.TrustStep != "":
		printf(in.Stdout, "  One step is left: %s.\n  Until then %s skips them without a word.\n", a.Hooks.TrustStep, a.Label)
	case changed:
		printf(in.Stdout, "  Sessions that are already running may need a restart.\n")
	}
	if changed && in.line == nil && takesLine(a) && setup.InspectLine(a, in.settings.Data).State == setup.NotInstalled {
		printf(in.Stdout, "  To see its usage windows and context too: whowaits setup %s --status-line\n", shellquote.Join(a.Key()))
	}
}

func (in *installer) confirm(ctx context.Context, question string) (bool, error) {
	if in.yes {
		return true, nil
	}
	if in.answers == nil {
		return false, errNoAnswer
	}
	printf(in.Stdout, "%s [y/N] ", question)
	// Read in a goroutine, because Ctrl-C ends ctx but does not interrupt a read.
	typed := make(chan string, 1)
	go func() {
		line, _ := in.answers.ReadString('\n') // at the end of input it is empty
		typed <- line
	}()
	var line string
	select {
	case line = <-typed:
	case <-ctx.Done():
	}
	if line == "" {
		printf(in.Stdout, "\n")
		return false, errNoAnswer
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line))), nil
}

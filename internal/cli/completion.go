package cli

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whowaits/internal/agent/all"
	"whowaits/internal/client"
	"whowaits/internal/config"
	"whowaits/internal/history/search"
	"whowaits/internal/session/lazyregexp"
)

func completionCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh, fish or powershell",
		Long: "Print the completion script for bash, zsh, fish or powershell. Bash needs the package\n" +
			"bash-completion. Session and device ids are completed while the daemon runs.",
		Example: "  source <(whowaits completion bash)   # in ~/.bashrc\n" +
			"  source <(whowaits completion zsh)    # in ~/.zshrc, after compinit\n" +
			"  whowaits completion fish > ~/.config/fish/completions/whowaits.fish\n" +
			"  whowaits completion powershell | Out-String | Invoke-Expression",
		Args:              takes("SHELL"),
		PersistentPreRunE: withoutSettings,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch out := cmd.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return usageError{cmd, errors.New("SHELL is one of bash, zsh, fish and powershell")}
		},
	}
}

// addCompletion adds the completion command, and says what every argument and flag under root takes.
func (a *app) addCompletion(root *cobra.Command) {
	root.AddCommand(completionCommand(root))
	sessions, agents := a.fromDaemon(sessionIDs), among(all.Known().Names()...)
	arguments := map[string]cobra.CompletionFunc{
		"show": inOrder(sessions), "changes": inOrder(sessions), "export": inOrder(sessions), "resume": inOrder(sessions), "reply": inOrder(sessions),
		"stop": inOrder(sessions), "queue": inOrder(sessions), "send": inOrder(sessions), "remove": inOrder(sessions),
		"answer": inOrder(sessions, among("allow", "deny")), "revoke": inOrder(a.fromDaemon(deviceIDs)),
		"wait": inOrder(sessions), "seen": a.fromDaemon(finishedIDs),
		"reindex": inOrder(sessions), "setup": agents, "hook": inOrder(agents), "search": cobra.NoFileCompletions, "help": commandNames,
		"completion": inOrder(among("bash", "zsh", "fish", "powershell")), "backup": inOrder(folders), "restore": inOrder(folders),
		"report": inOrder(among("working", "blocked", "done", "idle", "gone")),
	}
	flags := map[string]cobra.CompletionFunc{
		"session": sessions, "client": agents, "agent": agents, "format": among("md", "json", "html"), "kind": among(search.KindNames[:]...),
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		// An argument that is not listed above is a file.
		cmd.ValidArgsFunction = arguments[cmd.Name()]
		if cmd.Use == cmd.Name() {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		register := func(f *pflag.Flag) {
			complete := flags[f.Name]
			if complete == nil || cmd.Name() == "status" || cmd.Name() == "report" { // whose flags take free text
				complete = completionOf(f)
			}
			_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) // it fails for a flag that commands share, and that has it already
		}
		cmd.PersistentFlags().VisitAll(register)
		cmd.Flags().VisitAll(register)
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

// completionOf goes by a flag's type, and by what its help says that it takes.
func completionOf(f *pflag.Flag) cobra.CompletionFunc {
	switch takes, _ := pflag.UnquoteUsage(f); takes {
	case "FILE":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case "DIR", "FOLDER", "FOLDERS":
		return folders
	default:
		return among(config.Choices(f)...)
	}
}

var folders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

func among(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// inOrder completes each argument in its own way, and none after the last.
func inOrder(each ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(each) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return each[len(args)](cmd, args, typed)
	}
}

func commandNames(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	topic, _, _ := cmd.Root().Find(args)
	for _, sub := range topic.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, cobra.CompletionWithDesc(sub.Name(), sub.Short))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// candidate is an id that could be completed, and what it stands for.
type candidate struct{ id, about string }

// plainID keeps the ids that agents made up from meaning anything to a shell.
var plainID = lazyregexp.New(`^\w[\w.:-]*$`)

// fromDaemon completes ids, short unless the start of a whole one was typed. If the daemon
// is away or slow it offers none, and says nothing.
func (a *app) fromDaemon(list func(context.Context, *client.Client, string) []candidate) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (ids []string, _ cobra.ShellCompDirective) {
		const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		if _, err := a.settings.Resolve(a.Getenv); err != nil {
			return nil, directive
		}
		c, err := a.connect()
		if err != nil {
			return nil, directive
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
		defer cancel()
		for _, found := range list(ctx, c, typed) {
			for _, id := range []string{shortID(found.id), found.id} {
				if strings.HasPrefix(id, typed) && plainID.MatchString(id) {
					ids = append(ids, cobra.CompletionWithDesc(id, oneLine(found.about)))
					break
				}
			}
		}
		return ids, directive
	}
}

func sessionIDs(ctx context.Context, c *client.Client, typed string) (all []candidate) {
	page, _ := c.Sessions(ctx, url.Values{"id": {typed}, "limit": {"50"}}) // after a failure there is nothing to offer
	for _, s := range slices.Concat(page.Running, page.Sessions) {
		all = append(all, candidate{s.ID, client.JoinKnown(": ", clientLabel(client.OrEmpty(s.Client)), s.Title)})
	}
	return all
}

func finishedIDs(ctx context.Context, c *client.Client, _ string) (all []candidate) {
	view, _ := c.Live(ctx) // after a failure there is nothing to offer
	for _, row := range view.Sessions {
		if row.Status == "done" {
			all = append(all, candidate{row.ID, client.JoinKnown(": ", clientLabel(row.Client), row.Title)})
		}
	}
	return all
}

func deviceIDs(ctx context.Context, c *client.Client, _ string) (all []candidate) {
	list, _ := c.Devices(ctx) // after a failure there is nothing to offer
	for _, d := range list.Devices {
		all = append(all, candidate{d.ID, d.Name})
	}
	return all
}

package cli

import (
	"errors"
	"io/fs"
	"os/exec"
	"sync"

	"github.com/spf13/cobra"

	"whowaits/internal/agent"
	"whowaits/internal/agent/all"
	"whowaits/internal/session"
	"whowaits/internal/source/hook"
	"whowaits/internal/source/mcpproxy"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp [-- COMMAND [ARGUMENT…]]",
		Short: "Let agents search your sessions over MCP, or record the calls to another MCP server",
		Long: aboutServer + "\n\n" +
			"With COMMAND, runs that stdio MCP server instead, and passes every byte through unchanged. Put it\n" +
			"in front of a server's command in any MCP client's settings, and that client's calls show in History.",
		Example: "  " + all.Known()[0].MCP.Add + "\n  whowaits mcp -- npx -y @modelcontextprotocol/server-filesystem .",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && cmd.ArgsLenAtDash() == 0 {
				return usageError{cmd, errors.New("COMMAND is missing")}
			}
			return nil
		},
		// The settings are read beside the running server, so that bad ones cannot stop it.
		PersistentPreRunE: withoutSettings,
		RunE: func(cmd *cobra.Command, args []string) error {
			excludes := a.exclusion()
			settle := sync.OnceValue(func() error {
				_, err := a.settings.Resolve(a.Getenv)
				return err
			})
			o := mcpproxy.Options{
				Command: args, Stdin: a.Stdin, Stdout: a.Stdout, Stderr: a.Stderr, Getenv: a.Getenv, HeldBy: a.sessionHeldBy,
				Agents: all.Known(),
				Excluded: func(directory string) bool {
					excluded, _ := excludes(a.settings.Data, directory) // doctor tells of the doubt
					return excluded
				},
				Data: func() string {
					if settle() != nil && a.settings.DataGuessed {
						return ""
					}
					return a.settings.Data
				},
			}
			if len(args) == 0 {
				return a.serveTools(cmd.Context(), &o, settle)
			}
			return a.wrapServer(o)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func (a *app) wrapServer(o mcpproxy.Options) error {
	code, err := mcpproxy.Wrap(o)
	if err != nil {
		a.complain(err.Error())
		code = 126
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			code = 127 // as a shell has it
		}
	}
	if code != 0 {
		return exitCodeError(code)
	}
	return nil
}

// sessionHeldBy asks an agent's pid files, which need no setup, and then its hooks.
func (a *app) sessionHeldBy(data string, pid int) (id string, ok bool) {
	env := agent.Env{Home: a.settings.Home, Data: data, Getenv: a.Getenv}
	var newest session.Observation // under ACP, a process holds several
	for _, known := range all.Agents(env) {
		for _, feed := range known.Feeds {
			folder, ok := feed.(*agent.FolderFeed)
			if !ok || !known.MCP.PIDFiles {
				continue
			}
			held, _ := folder.Read() // the hooks may still know
			for _, o := range held {
				if o.PID == pid && o.HeldSince >= newest.HeldSince {
					newest = o
				}
			}
		}
	}
	if newest.SessionID != "" {
		return newest.SessionID, true
	}
	return hook.SessionHeldBy(data, pid)
}

package qwen

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session/lazyregexp"
)

const projectsFolder = "projects"

// runtimeFolders returns the folders that hold transcripts, with the one that new ones go to first.
// The setting advanced.runtimeOutputDir leaves earlier transcripts where they are.
func runtimeFolders(env agent.Env, home string) []string {
	const variable = "QWEN_RUNTIME_DIR"
	if env.Getenv(variable) != "" {
		return []string{cmp.Or(underHome(env, env.Getenv(variable)), env.Dir(variable))}
	}
	home = cmp.Or(underHome(env, env.Getenv("QWEN_HOME")), home)
	setting := expand(env, readSettings(home).Get("advanced.runtimeOutputDir").Str)
	setting = cmp.Or(underHome(env, setting), setting)
	var folders []string
	switch {
	case setting == "":
	case filepath.IsAbs(setting):
		folders = []string{filepath.Clean(setting)}
	default: // each project has its own
		for _, project := range knownProjects(home) {
			folder := filepath.Join(project, setting)
			if _, err := os.Stat(filepath.Join(folder, projectsFolder)); err == nil && !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	if slices.Contains(folders, home) {
		return folders
	}
	return append(folders, home)
}

// underHome returns a path that begins with a ~ as Qwen Code expands it, and for any other "".
func underHome(env agent.Env, path string) string {
	if below, found := strings.CutPrefix(strings.ReplaceAll(path, `\`, "/")+"/", "~/"); found {
		return filepath.Join(env.Home, below)
	}
	return ""
}

var variableReference = lazyregexp.New(`\$(\w+|\{[^}]+\})`)

// expand replaces $NAME and ${NAME} in a setting, unless the variable has no value.
func expand(env agent.Env, setting string) string {
	return variableReference.ReplaceAllStringFunc(setting, func(reference string) string {
		name := strings.Trim(reference, "${}")
		if name == "HOME" {
			return env.Home
		}
		return cmp.Or(env.Getenv(name), reference)
	})
}

// readSettings returns the user's settings, which may hold comments. Unreadable ones set nothing.
func readSettings(home string) gjson.Result {
	content, _ := agent.ReadFile(filepath.Join(home, "settings.json"), agent.MaxStateFile)
	plain, err := hujson.Standardize([]byte(strings.TrimPrefix(string(content), "\uFEFF") + "\n"))
	if err != nil {
		return gjson.Result{}
	}
	return gjson.ParseBytes(plain)
}

// knownProjects returns the folders in which Qwen Code has been used, or is trusted, in order.
func knownProjects(home string) (projects []string) {
	const longestUsageLog = 64 << 20
	usage, _ := agent.ReadFile(filepath.Join(home, "usage_record.jsonl"), longestUsageLog)
	for line := range strings.Lines(string(usage)) {
		projects = append(projects, gjson.Get(line, "project").Str)
	}
	trusted, _ := agent.ReadFile(filepath.Join(home, "trustedFolders.json"), agent.MaxStateFile)
	for path := range gjson.ParseBytes(trusted).ForEach {
		projects = append(projects, path.Str)
	}
	slices.Sort(projects)
	return slices.DeleteFunc(slices.Compact(projects), func(path string) bool { return !filepath.IsAbs(path) })
}

// Package version says which whowaits this is.
package version

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// release is set by the linker; see .goreleaser.yaml.
var release string

// String returns the version of a release, else the checkout's tag, else its commit and that
// commit's date. It is "devel" if Go recorded none of them, as with -buildvcs=false.
func String() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		return describe(build)
	}
	return "devel"
}

func describe(build *debug.BuildInfo) string {
	recorded := map[string]string{}
	for _, s := range build.Settings {
		recorded[s.Key] = s.Value
	}
	commit := fmt.Sprintf("%.12s", recorded["vcs.revision"])

	// For a commit with no tag, Go makes up a version that holds the commit.
	tag, versioned := strings.CutPrefix(build.Main.Version, "v")
	if versioned && (commit == "" || !strings.Contains(tag, commit)) {
		return tag
	}
	if commit == "" {
		return "devel"
	}
	if recorded["vcs.modified"] == "true" {
		commit += "+dirty"
	}
	day, _, _ := strings.Cut(recorded["vcs.time"], "T")
	return commit + " (" + day + ")"
}

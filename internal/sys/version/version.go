// Package version says which whowaits this is.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker; see .goreleaser.yaml.
var release string

// String returns the version of a release, else what Go recorded of the checkout,
// else "devel".
func String() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version[1:]
	}
	return "devel"
}

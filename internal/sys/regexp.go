package sys

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles a costly pattern at its first use. One in a package's variable is
// otherwise compiled at every start of the program, which hooks and status lines wait for.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

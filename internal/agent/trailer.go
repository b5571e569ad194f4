package agent

import (
	"strings"

	"whowaits/internal/session/lazyregexp"
)

var (
	trailer = lazyregexp.New(`^(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)$`)
	nothing = lazyregexp.New(`^(0|\(none\))?$`)
)

// CommandFailed reads the lines such as "Exit Code: 1" that some agents put after a command's
// output, while they give its call the status success.
func CommandFailed(text string) bool {
	for {
		cut := strings.LastIndexByte(text, '\n')
		m := trailer.FindStringSubmatch(text[cut+1:])
		if m == nil || cut < 0 {
			return false
		}
		if (m[1] == "Exit Code" || m[1] == "Signal") && !nothing.MatchString(m[2]) {
			return true
		}
		text = text[:cut]
	}
}

// Command scripted is an ACP agent that needs no model. Package hosttest lists
// the tags in a prompt that choose what it does.
package main

import (
	"os"

	"whowaits/internal/control/host/hosttest"
)

func main() { hosttest.Main(os.Args[1:]) }

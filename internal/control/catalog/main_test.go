package catalog

import (
	"flag"
	"testing"

	"whowaits/internal/control/host/hosttest"
)

func TestMain(m *testing.M) {
	hosttest.Intercept()
	_ = flag.Set("rapid.seed", "1") // a seed on the command line is parsed later, and wins
	m.Run()
}

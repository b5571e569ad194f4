package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"whowaits/internal/auth"
	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

func (a *app) pairCommand() *cobra.Command {
	var readOnly bool
	cmd := &cobra.Command{
		Use:     "pair",
		Short:   "Print a QR code that signs a phone in",
		Example: "  whowaits pair\n  whowaits pair --read-only",
		Args:    takes(),
	}
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "let the device see everything, but not answer or change anything")
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (wire.Pairing, error) {
		if readOnly {
			return c.NewPairing(ctx, auth.ReadOnly)
		}
		return c.NewPairing(ctx, auth.Operator)
	}, func(pairing wire.Pairing) { a.printPairing(pairing, readOnly) })
}

func (a *app) printPairing(p wire.Pairing, readOnly bool) {
	if p.Link == "" {
		printf(a.Stdout, "%s\n\n", p.Notice)
	} else {
		printf(a.Stdout, "%s\nScan this, or open %s\n", drawQR(p.QR), p.Link)
	}
	may := "answer agents, and so run commands as you"
	if readOnly {
		may = "read every session, but not answer"
	}
	half := len(p.Code) / 2
	printf(a.Stdout, "Code to type into the app: %s-%s\n", p.Code[:half], p.Code[half:])
	printf(a.Stdout, "It works once, within %d minutes. The device can %s.\n", int(auth.CodeLifetime.Minutes()), may)
}

// blocks has the character for two modules, by whether the upper and the lower one are light.
var blocks = map[[2]bool]rune{{true, true}: '█', {true, false}: '▀', {false, true}: '▄', {false, false}: ' '}

// drawQR draws two rows of modules per line, which makes them about square.
func drawQR(rows []string) string {
	// Themes recolour the first 16 colours, but not this white and this black.
	const whiteOnBlack, reset = "\x1b[38;5;231;48;5;16m", "\x1b[0m"
	var out strings.Builder
	for y := 0; y < len(rows); y += 2 {
		out.WriteString(whiteOnBlack)
		for x := range len(rows[y]) {
			upperLight, lowerLight := rows[y][x] == '0', y+1 == len(rows) || rows[y+1][x] == '0'
			out.WriteRune(blocks[[2]bool{upperLight, lowerLight}])
		}
		out.WriteString(reset + "\n")
	}
	return out.String()
}

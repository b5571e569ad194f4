package cli

import (
	"image"
	"image/color"
	"image/draw"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/auth"
	"whowaits/internal/config"
	"whowaits/internal/daemon"
	"whowaits/internal/server/https/httpstest"
)

// startDaemon runs one on the user's home, with these flags of serve.
func (u user) startDaemon(flags ...string) *daemon.Daemon {
	u.Helper()
	env := map[string]string{"HOME": u.home, "WHOWAITS_DATA": filepath.Join(u.home, "data"), "WHOWAITS_ADDR": "127.0.0.1:0"}
	getenv, settings := func(name string) string { return env[name] }, config.New()
	agenttest.Must(u, settings.ServeFlags().Parse(flags))
	_, err := settings.Resolve(getenv)
	agenttest.Must(u, err)
	agenttest.Must(u, settings.CheckServe())
	d, err := daemon.Start(u.Context(), daemon.Options{Settings: settings, Env: agent.Env{Home: u.home, Getenv: getenv}})
	agenttest.Must(u, err)
	u.Cleanup(func() { agenttest.Must(u, d.Close()) })
	return d
}

// typeCode pairs a device by the code to type in what pair printed.
func (u user) typeCode(d *daemon.Daemon, printed, name string) auth.Device {
	u.Helper()
	device, _, err := d.Gate.Pair(u.Context(), auth.Claim{Code: regexp.MustCompile(`\b\w{4}-\w{4}\b`).FindString(printed), Name: name})
	agenttest.Must(u, err)
	return device
}

// photograph draws the blocks in text as a terminal with these colours would.
func photograph(text string, ink, paper color.Gray) image.Image {
	const side = 4 // of a module, in pixels
	screen := image.NewGray(image.Rect(0, 0, 80*side, 80*side))
	fill := func(x, y int, c color.Gray) {
		draw.Draw(screen, image.Rect(x*side, y*side, (x+1)*side, (y+1)*side), image.NewUniform(c), image.Point{}, draw.Src)
	}
	draw.Draw(screen, screen.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	for y, line := range strings.Split(text, "\n") {
		colours := map[bool]color.Gray{true: ink, false: paper}
		if strings.HasPrefix(line, "\x1b[38;5;231;48;5;16m") {
			colours = map[bool]color.Gray{true: {Y: 255}, false: {Y: 0}}
		}
		for x, cell := range []rune(ansi.Strip(line)) {
			fill(x, 2*y, colours[cell == '█' || cell == '▀'])
			fill(x, 2*y+1, colours[cell == '█' || cell == '▄'])
		}
	}
	return screen
}

func TestThePairingCodeScansOnLightAndDarkTerminals(t *testing.T) {
	u := newUser(t)
	d := u.startDaemon("--public-url", "https://laptop.example.ts.net")
	printed := u.run(nil, "pair", 0)
	link := regexp.MustCompile(`https://laptop\.example\.ts\.net/#pair=\w{8}`).FindString(printed)
	black, white := color.Gray{Y: 20}, color.Gray{Y: 240}
	for theme, screen := range map[string]image.Image{"light": photograph(printed, black, white), "dark": photograph(printed, white, black)} {
		bitmap, err := gozxing.NewBinaryBitmapFromImage(screen)
		agenttest.Must(t, err)
		scanned, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_TRY_HARDER: true})
		if err != nil || scanned.GetText() != link {
			t.Errorf("%s: scanned %v, %v; want %q", theme, scanned, err, link)
		}
	}
	if role := u.typeCode(d, printed, "").Role; role != auth.Operator {
		t.Errorf("paired as %s", role)
	}
}

func TestPairWithNoPublicURL(t *testing.T) {
	u := newUser(t)
	d := u.startDaemon()
	printed := u.run(nil, "pair --read-only", 0, "No public URL is set", "--public-url")
	if role := u.typeCode(d, printed, "").Role; role != auth.ReadOnly || strings.Contains(printed, "#pair=") {
		t.Errorf("paired as %s after:\n%s", role, printed)
	}
}

func TestCommandsReachADaemonWhoseCertificateNamesAnotherHost(t *testing.T) {
	u := newUser(t)
	cert, key := filepath.Join(u.home, "cert.pem"), filepath.Join(u.home, "key.pem")
	httpstest.Issue(t, "laptop.test", cert, key)
	u.startDaemon("--public-url", "https://laptop.test", "--tls-cert", cert, "--tls-key", key)
	u.run(nil, "open --no-open", 0, "https://laptop.test/#pair=")
}

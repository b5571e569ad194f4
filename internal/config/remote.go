package config

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"whowaits/internal/sys"
)

// Remote are the settings for reaching the daemon from other devices.
type Remote struct {
	// PublicURL is where other devices reach us, spelled as a browser spells an
	// origin: in lower case, with no default port and no slash. It may be empty.
	PublicURL string
	// TLSCert and TLSKey are PEM files. Both are set, or neither.
	TLSCert, TLSKey string
}

func (r *Remote) addFlags(f *pflag.FlagSet) {
	f.StringVar(&r.PublicURL, "public-url", "", "the `URL` at which other devices reach this daemon, for pairing links and notifications")
	f.StringVar(&r.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	f.StringVar(&r.TLSKey, "tls-key", "", "the PEM `FILE` with the key of --tls-cert")
}

// TLS reports whether the daemon itself serves HTTPS.
func (r *Remote) TLS() bool { return r.TLSCert != "" }

// settle completes the settings, and checks them.
func (r *Remote) settle(allowPlainHTTP bool) error {
	const alone = "a certificate and its key go together; set both --tls-cert and --tls-key"
	switch {
	case r.TLSCert != "" && r.TLSKey == "":
		return invalid("tls-cert", alone)
	case r.TLSCert == "" && r.TLSKey != "":
		return invalid("tls-key", alone)
	}
	if r.PublicURL == "" {
		return nil
	}
	u, err := parseOrigin(r.PublicURL)
	switch {
	case err != nil:
		return invalid("public-url", "public_url %w; set it to an address such as https://laptop.example.ts.net", err)
	case u.Scheme == "http" && r.TLS():
		return invalid("public-url", "public_url is %s, but with --tls-cert only HTTPS is served; start it with https://", u)
	case u.Scheme == "http" && !sys.IsLoopback(u.Hostname()) && !allowPlainHTTP:
		return invalid("public-url", "public_url is %s, where tokens would travel unencrypted; use https, or add --allow-plain-http", u)
	}
	r.PublicURL = u.String()
	return nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// parseOrigin returns errors that continue a sentence. They do not quote text, which may hold a password.
func parseOrigin(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" {
		return nil, errors.New("is not an https:// or http:// URL")
	}
	port, badPort := strconv.ParseUint(u.Port(), 10, 16)
	switch {
	case u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("may have no path, query or user name, as whowaits needs an origin to itself")
	case u.Port() != "" && (badPort != nil || port == 0):
		return nil, errors.New("has a port that is not between 1 and 65535")
	case net.ParseIP(u.Hostname()).IsUnspecified():
		return nil, errors.New("names no particular computer")
	case strings.ContainsFunc(u.Host, func(r rune) bool { return r > unicode.MaxASCII }):
		return nil, errors.New("must have its host name in ASCII (the xn-- form)")
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":")
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(host, ":"+defaultPorts[u.Scheme])}, nil
}

package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"whowaits/internal/server/wire"
	"whowaits/internal/server/workspaces"
	"whowaits/internal/sys"
)

const (
	maxBody = 1 << 20

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

	proxyHint = "to reach whowaits under that name, as through a proxy, set public_url (--public-url) or add it to allowed_hosts (--allowed-hosts)"
)

var noSniff, noStore = []string{"nosniff"}, []string{"no-store"}

// guard refuses what another web page could make a browser send: any request
// under a name that is not ours, which is DNS rebinding, and any write from
// another origin. The workspace API refuses its reads too.
func guard(pages, sdk http.Handler, ours *names) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, forSDK := w.Header(), workspaces.Serves(r)
		header["X-Content-Type-Options"], header["Cache-Control"] = noSniff, noStore
		if !forSDK { // which has no pages, and is polled
			header.Set("Content-Security-Policy", contentPolicy)
			header.Set("Referrer-Policy", "no-referrer")
		}
		if name := hostname(r.Host); !ours.hasHost(name) {
			refuse(w, r, "forbidden_host", fmt.Sprintf("the host %q is not allowed; %s", name, proxyHint))
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" && (forSDK || r.Method != http.MethodGet && r.Method != http.MethodHead) {
			if !ours.hasOrigin(origin, r.Host) {
				refuse(w, r, "forbidden_origin", fmt.Sprintf("the origin %q is not ours; %s", origin, proxyHint))
				return
			}
		}
		next, limit := pages, int64(maxBody)
		if forSDK {
			next, limit = sdk, workspaces.MaxBody
		}
		if r.Body != http.NoBody {
			r.Body = http.MaxBytesReader(w, r.Body, limit)
		}
		next.ServeHTTP(w, r)
	})
}

// names are what we may be called.
type names struct {
	hosts, proxies []string // each a hostname
	publicURL      string
}

func newNames(o Options) *names {
	n := &names{publicURL: o.PublicURL}
	for _, proxy := range o.Proxies {
		n.proxies = append(n.proxies, hostname(proxy))
	}
	for _, host := range slices.Concat(o.Hosts, o.Proxies, []string{o.PublicURL}) {
		if host != "" {
			n.hosts = append(n.hosts, hostname(host))
		}
	}
	return n
}

func (n *names) hasHost(name string) bool {
	return sys.IsLoopback(name) || slices.Contains(n.hosts, name)
}

// hasOrigin reports whether a request to host came from our own pages. The port counts,
// since other local servers are other origins. A proxy may have rewritten host.
func (n *names) hasOrigin(origin, host string) bool {
	u, err := url.Parse(origin)
	if err != nil || u.Host == "" {
		return false
	}
	name := hostname(u.Host)
	return strings.EqualFold(u.Host, host) || strings.EqualFold(origin, n.publicURL) || !sys.IsLoopback(name) && slices.Contains(n.proxies, name)
}

// hostname reduces a host, with or without a port, or a whole URL, to its name.
func hostname(host string) string {
	if _, rest, isURL := strings.Cut(host, "://"); isURL {
		host, _, _ = strings.Cut(rest, "/")
	}
	if bareIPv6 := strings.Count(host, ":") > 1 && host[0] != '[' && isAddress(host); !bareIPv6 {
		host = (&url.URL{Host: host}).Hostname()
	}
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(host)), ".")
}

func isAddress(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

func refuse(w http.ResponseWriter, r *http.Request, code, message string) {
	if strings.HasPrefix(r.URL.Path, "/api/") || workspaces.Serves(r) {
		wire.WriteError(w, http.StatusForbidden, code, message)
	} else {
		http.Error(w, message, http.StatusForbidden)
	}
}

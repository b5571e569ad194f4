package daemon

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"whowaits/internal/auth"
	"whowaits/internal/config"
	"whowaits/internal/server/https/httpstest"
	"whowaits/internal/server/wire"
)

const publicName, publicURL = "laptop.test", "https://laptop.test"

// phone is a browser at publicURL.
type phone struct {
	t      *testing.T
	client *http.Client
	bearer string
}

// newPhone returns one for which publicName leads to addr, on loopback.
func newPhone(t *testing.T, addr string, trust *tls.Config) *phone {
	t.Helper()
	return &phone{t: t, client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{
		TLSClientConfig: trust, ForceAttemptHTTP2: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, addr)
		},
	}}}
}

// send makes a request from a page at origin, and returns the body of an answer that must have this status.
func (p *phone) send(origin, method, path, body string, status int) io.Reader {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, publicURL+path, strings.NewReader(body))
	must(p.t, err)
	request.Header = http.Header{"Origin": {origin}, "Authorization": {"Bearer " + p.bearer}, "Content-Type": {"application/json"}}
	response, err := p.client.Do(request)
	must(p.t, err)
	p.t.Cleanup(func() { _ = response.Body.Close() })
	equal(p.t, method+" "+path+" from "+origin, response.StatusCode, status)
	return response.Body
}

// use loads the app, pairs, writes, and follows a stream until it revokes itself.
func (p *phone) use(r *rig) {
	p.t.Helper()
	p.send(publicURL, "GET", "/settings", "", 200)
	code, _ := r.Gate.NewCode(auth.Admin)
	var device struct{ ID, Bearer string }
	must(p.t, json.NewDecoder(p.send(publicURL, "POST", "/pair", `{"code":"`+code+`"}`, 200)).Decode(&device))
	p.bearer = device.Bearer

	const write = `{"role":"read_only"}`
	var pairing wire.Pairing
	must(p.t, json.NewDecoder(p.send(publicURL, "POST", "/api/pairings", write, 200)).Decode(&pairing))
	equal(p.t, "the link", pairing.Link, publicURL+"/#pair="+pairing.Code)
	p.send(publicURL+":8443", "POST", "/api/pairings", write, 403)
	p.send(publicURL, "GET", "/capabilities", "", 200)

	events := bufio.NewScanner(p.send(publicURL, "GET", "/api/events", "", 200))
	r.claudeSays("asking", "waiting", time.Now())
	for !strings.Contains(events.Text(), `"id":"asking"`) {
		equal(p.t, "the stream goes on", events.Scan(), true)
	}
	p.send(publicURL, "DELETE", "/api/devices/"+device.ID, "", 204)
	for events.Scan() { // skips to the end
	}
	must(p.t, events.Err())
	p.send(publicURL, "GET", "/api/live", "", 401)
}

func TestAPhoneOverOurOwnTLS(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	cert, key := r.Path("cert.pem"), r.Path("key.pem")
	trust := httpstest.Issue(t, publicName, cert, key)
	r.vars["WHOWAITS_PUBLIC_URL"], r.vars["WHOWAITS_TLS_CERT"], r.vars["WHOWAITS_TLS_KEY"] = publicURL, cert, key
	r.startSecure()
	addr := strings.TrimPrefix(r.URL, "https://")
	newPhone(t, addr, trust).use(r)

	renewed := httpstest.Issue(t, publicName, cert, key)
	newPhone(t, addr, renewed).send(publicURL, "GET", "/health", "", 200)
}

func TestAPhoneThroughAProxy(t *testing.T) {
	t.Parallel()
	for name, keepsHost := range map[string]bool{"that keeps Host": true, "that rewrites Host": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.vars["WHOWAITS_PUBLIC_URL"] = publicURL
			daemon, err := url.Parse(r.start().URL)
			must(t, err)
			cert, key := r.Path("cert.pem"), r.Path("key.pem")
			trust := httpstest.Issue(t, publicName, cert, key)
			certificate, err := tls.LoadX509KeyPair(cert, key)
			must(t, err)
			proxy := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
				request.SetXForwarded()
				request.SetURL(daemon)
				if keepsHost {
					request.Out.Host = request.In.Host
				}
			}})
			proxy.TLS, proxy.EnableHTTP2 = &tls.Config{Certificates: []tls.Certificate{certificate}}, true
			proxy.StartTLS()
			t.Cleanup(proxy.Close)
			newPhone(t, proxy.Listener.Addr().String(), trust).use(r)
		})
	}
}

// startSecure is start without its wait for the index, which asks over plain HTTP.
func (r *rig) startSecure() {
	r.T.Helper()
	settings := config.New()
	_, err := settings.Resolve(func(name string) string { return r.vars[name] })
	must(r.T, cmp.Or(err, settings.CheckServe()))
	r.Daemon, err = Start(context.Background(), Options{Settings: settings, Env: r.Env()})
	must(r.T, err)
}

package workspaces

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"whowaits/internal/auth"
	"whowaits/internal/config"
	"whowaits/internal/session"
)

// tier is the allowance that a route draws on.
type tier string

const (
	exempt    tier = ""
	prompting tier = "prompt"
	writing   tier = "mutation"
	reading   tier = "read"
)

type limiter struct {
	perMinute map[tier]int // the requests that one device may make; zero means any number

	mu      sync.Mutex
	buckets map[bucket]*rate.Limiter
}

// A client id is the caller's to choose, so only the bearer tells callers apart.
type bucket struct {
	device string
	tier   tier
}

func newLimiter(settings *config.Hosting) *limiter {
	l := &limiter{buckets: map[bucket]*rate.Limiter{}}
	if settings.RateLimit {
		l.perMinute = map[tier]int{prompting: settings.RatePrompts, writing: settings.RateWrites, reading: settings.RateReads}
	}
	return l
}

// admit spends one request of a device's allowance, or refuses and sets the headers that say so.
func (l *limiter) admit(header http.Header, device auth.Device, t tier) error {
	limit := l.perMinute[t]
	if limit == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	key, every := bucket{device.ID, t}, time.Minute/time.Duration(limit)
	if l.buckets[key] == nil {
		l.buckets[key] = rate.NewLimiter(rate.Every(every), limit)
	}
	if l.buckets[key].Allow() {
		return nil
	}
	wait := max(time.Duration((1-l.buckets[key].Tokens())*float64(every)), time.Millisecond)
	header.Set("X-RateLimit-Limit", strconv.Itoa(limit))
	header.Set("X-RateLimit-Remaining", "0")
	header.Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(wait).Unix()+1, 10))
	return session.Refuse(session.TooOften, "rate_limit_exceeded", "over %d %s requests a minute", limit, t).
		With("tier", t).With("retryAfterMs", wait.Milliseconds()).Retry(wait)
}

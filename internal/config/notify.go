package config

import (
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"whowaits/internal/session/lazyregexp"
)

// Notify are the settings of notifications.
type Notify struct {
	Events                 []string
	Grace, Reminder, Burst time.Duration
	// LimitPercent of a usage window, and DailyCost in dollars, are notified unless they are zero.
	LimitPercent int
	DailyCost    float64
	// PushContact is a mailto: or https: URL, or empty.
	PushContact string
	// These come from the environment or the settings file, never from a flag.
	NtfyURL, NtfyToken, WebhookURL string

	exposed string // the name of a secret that was given as a flag
}

var (
	notifyEvents = []string{"ask", "finished", "failed", "runaway"}
	ntfyTopic    = lazyregexp.New(`/[-\w]{1,64}/?$`)
)

func (n *Notify) addFlags(f *pflag.FlagSet) {
	f.StringSliceVar(&n.Events, "notify-events", []string{"ask", "finished", "failed"}, "notify of these `EVENTS`, or none; runaway is another")
	durationVar(f, &n.Grace, "notify-grace", 10*time.Second, "notify once a session has needed you for this `TIME`")
	durationVar(f, &n.Reminder, "notify-reminder", 0, "remind once of an ask that is still open after this `TIME` (default: never)")
	durationVar(f, &n.Burst, "notify-burst", 10*time.Second, "keep notifications this `TIME` apart, and merge those in between")
	wholeVar(f, &n.LimitPercent, "notify-limit-percent", 0, "notify once when this `PERCENT` of a usage window is used (default: never)")
	f.Float64Var(&n.DailyCost, "notify-daily-cost", 0, "notify once when a day's estimated cost reaches these `DOLLARS` (default: never)")
	f.StringVar(&n.PushContact, "push-contact", "", "give push services this e-mail `ADDRESS` or https URL as the sender's")
	n.addSecret(f, &n.NtfyURL, "ntfy-url")
	n.addSecret(f, &n.NtfyToken, "ntfy-token")
	n.addSecret(f, &n.WebhookURL, "webhook-url")
}

// addSecret adds a setting that settle refuses if it came from the command line.
func (n *Notify) addSecret(f *pflag.FlagSet, value *string, name string) {
	f.Func(name, "", func(text string) error {
		// Resolve marks a flag as changed before it sets it, and the command line after.
		*value = text
		if !f.Changed(name) {
			n.exposed = name
		}
		return nil
	})
	f.Lookup(name).Hidden = true
}

// settle completes the settings, and checks them. No error repeats a secret.
func (n *Notify) settle() error {
	if key := strings.ReplaceAll(n.exposed, "-", "_"); key != "" {
		return fmt.Errorf("--%s would show a secret in the process list; set WHOWAITS_%s, or %s in the settings file", n.exposed, strings.ToUpper(key), key)
	}
	if err := n.settleEvents(); err != nil {
		return err
	}
	for key, d := range map[string]time.Duration{"notify_grace": n.Grace, "notify_reminder": n.Reminder, "notify_burst": n.Burst} {
		if d < 0 {
			return invalid(nameOf(key), "%s is %v; set it to 0 or more", key, d)
		}
	}
	if n.LimitPercent < 0 || n.LimitPercent > 100 {
		return invalid("notify-limit-percent", "notify_limit_percent is %d; set it from 1 to 100, or to 0 for never", n.LimitPercent)
	}
	if n.DailyCost < 0 || math.IsNaN(n.DailyCost) || math.IsInf(n.DailyCost, 0) {
		return invalid("notify-daily-cost", "notify_daily_cost is %v; set it to an amount in dollars, or to 0 for never", n.DailyCost)
	}
	if u := webURL(n.NtfyURL); n.NtfyURL != "" && (u == nil || !ntfyTopic.MatchString(u.Path)) {
		return invalid("ntfy-url", "ntfy_url is not a topic's URL; write it as https://ntfy.sh/TOPIC, with up to 64 letters, digits, - and _")
	}
	if n.NtfyToken != "" && n.NtfyURL == "" {
		return invalid("ntfy-token", "ntfy_token is set without ntfy_url; set that too, as https://ntfy.sh/TOPIC")
	}
	if n.WebhookURL != "" && webURL(n.WebhookURL) == nil {
		return invalid("webhook-url", "webhook_url is not a URL; write it as https://HOST/PATH")
	}
	if n.PushContact != "" && (webURL(n.PushContact) == nil || !strings.HasPrefix(n.PushContact, "https:")) {
		address, err := mail.ParseAddress(strings.TrimPrefix(n.PushContact, "mailto:"))
		if err != nil {
			return invalid("push-contact", "push_contact is %q; set it to an e-mail address or an https URL", n.PushContact)
		}
		n.PushContact = "mailto:" + address.Address
	}
	return nil
}

func (n *Notify) settleEvents() error {
	events := []string{}
	for _, event := range n.Events {
		event = strings.ToLower(strings.TrimSpace(event))
		switch {
		case slices.Contains(notifyEvents, event):
			events = append(events, event)
		case event != "none":
			return invalid("notify-events", "notify_events has %q; choose among %s, or set it to none", event, strings.Join(notifyEvents, ", "))
		}
	}
	n.Events = events
	return nil
}

// webURL returns nil unless text is an http or https URL.
func webURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil
	}
	return u
}

package config

import (
	"strings"
	"testing"
)

func TestNotifySecretsComeFromTheEnvironmentOrTheFile(t *testing.T) {
	s, _, err := resolve(t, "ntfy_url = 'https://ntfy.example/mine'\nnotify_events = 'none'\npush_contact = 'me@example.org'",
		map[string]string{"WHOWAITS_NTFY_TOKEN": "tk"})
	if n := s.Notify; err != nil || n.NtfyURL != "https://ntfy.example/mine" || n.NtfyToken != "tk" ||
		len(n.Events) != 0 || n.PushContact != "mailto:me@example.org" {
		t.Errorf("got %+v, %v", n, err)
	}
	_, _, err = resolve(t, "", nil, "--webhook-url", "https://chat.example/hush")
	if err == nil || !strings.Contains(err.Error(), "set WHOWAITS_WEBHOOK_URL") || strings.Contains(err.Error(), "hush") {
		t.Errorf("as a flag: got %v", err)
	}
}

func TestBadNotifySettingsRepeatNoSecret(t *testing.T) {
	for file, want := range map[string]string{
		"ntfy_url = 'hush'":                       "ntfy_url is not a topic's URL",
		"ntfy_url = 'https://ntfy.example/?hush'": "ntfy_url is not a topic's URL",
		"ntfy_token = 'hush'":                     "without ntfy_url",
		"webhook_url = 'chat.example/hush'":       "webhook_url is not a URL",
		"notify_events = ['done']":                "choose among ask, finished, failed",
		"notify_grace = '-1s'":                    "set it to 0 or more",
		"notify_limit_percent = 101":              "from 1 to 100",
		"notify_daily_cost = -1":                  "an amount in dollars",
		"notify_daily_cost = nan":                 "notify_daily_cost is",
		"notify_daily_cost = 'inf'":               "an amount in dollars",
		"push_contact = 'http://box.example'":     "an e-mail address or an https URL",
	} {
		if _, _, err := resolve(t, file, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestADailyCostMayHaveCents(t *testing.T) {
	s, _, err := resolve(t, "notify_daily_cost = 12.5\nnotify_limit_percent = 80", nil)
	if err != nil || s.Notify.DailyCost != 12.5 || s.Notify.LimitPercent != 80 {
		t.Errorf("got %+v, %v", s.Notify, err)
	}
}

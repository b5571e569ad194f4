package daemon

import (
	"context"
	"strings"

	"whowaits/internal/config"
	"whowaits/internal/fleet"
	"whowaits/internal/history/cost"
	"whowaits/internal/history/store"
	"whowaits/internal/notify"
	"whowaits/internal/notify/channel"
	"whowaits/internal/notify/ntfy"
	"whowaits/internal/notify/webhook"
)

func (d *Daemon) startNotifier(ctx context.Context, settings *config.Settings, history *store.Store, prices *cost.Table, link *fleet.Link) (*notify.Notifier, error) {
	s, public := &settings.Notify, settings.Remote.PublicURL
	senders, err := notifySenders(s)
	if err != nil {
		return nil, err
	}
	contact := s.PushContact
	if contact == "" && strings.HasPrefix(public, "https:") {
		contact = public
	}
	memo, err := memoOf(settings, "notifications", "")
	if err != nil {
		return nil, err
	}
	options := notify.Options{
		Rules: notify.Rules{
			Events: s.Events, Grace: s.Grace, Reminder: s.Reminder, Burst: s.Burst, PublicURL: public,
			LimitPercent: s.LimitPercent, DailyCost: s.DailyCost,
		},
		LiveView: d.Hub.Own(), Store: history, Prices: prices, Senders: senders, Active: d.Gate.Active, PushContact: contact,
		Memo: memo, Several: d.hasCompany,
	}
	if link != nil {
		options.Claim = link.Claim
	}
	notifier, err := notify.New(ctx, options)
	if err != nil {
		return nil, err
	}
	d.tasks.Go(func() { notifier.Run(ctx) })
	return notifier, nil
}

// hasCompany reports whether other machines share the database, or may do so unseen.
func (d *Daemon) hasCompany() bool {
	f := d.Hub.Fleet()
	return f != nil && (len(f.Machines) > 1 || f.Outage != "")
}

// notifySenders returns the targets that the settings name.
func notifySenders(s *config.Notify) (senders []channel.Sender, err error) {
	if s.NtfyURL != "" {
		topic, err := ntfy.New(s.NtfyURL, s.NtfyToken)
		if err != nil {
			return nil, err
		}
		senders = append(senders, topic)
	}
	if s.WebhookURL != "" {
		hook, err := webhook.New(s.WebhookURL)
		if err != nil {
			return nil, err
		}
		senders = append(senders, hook)
	}
	return senders, nil
}

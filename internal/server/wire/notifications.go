package wire

// Notifications is the answer of GET /api/notifications.
type Notifications struct {
	Channels        []NotifyChannel `json:"channels" doc:"Always push, ntfy and webhook, in this order"`
	VAPIDPublicKey  string          `json:"vapid_public_key" doc:"The applicationServerKey for PushManager.subscribe, in base64url"`
	Subscribed      bool            `json:"subscribed" doc:"Whether the calling device gets Web Push"`
	Muted           []string        `json:"muted" doc:"The muted folders. Each mutes the folders inside it too"`
	Events          []string        `json:"events" enum:"ask,finished,failed,runaway" doc:"What is notified"`
	GraceSeconds    float64         `json:"grace_seconds" doc:"How long a session waits before anything is sent"`
	ReminderSeconds float64         `json:"reminder_seconds" doc:"When an unanswered ask is sent once more; 0 for never"`
	PublicURL       string          `json:"public_url" doc:"Empty if unset; ntfy and webhook messages then have no link"`
}

// NotifyChannel is one way of reaching the user.
type NotifyChannel struct {
	Name    string   `json:"name" enum:"push,ntfy,webhook"`
	Targets []string `json:"targets" doc:"The subscribed devices' names, or the server's host. Empty if the channel is not set up"`
	LastAt  float64  `json:"last_at,omitempty" doc:"When its latest delivery ended, since the daemon started"`
	Error   string   `json:"error,omitempty" doc:"Why that delivery failed"`
}

// PushSubscription is a browser's PushSubscription, as its toJSON gives it.
type PushSubscription struct {
	Endpoint       string   `json:"endpoint" maxLength:"4096" doc:"An https URL"`
	ExpirationTime *float64 `json:"expirationTime,omitempty" nullable:"true" doc:"Ignored"`
	Keys           PushKeys `json:"keys"`
}

// PushKeys are what a message to one browser is encrypted with, in base64url.
type PushKeys struct {
	P256dh string `json:"p256dh" maxLength:"128"`
	Auth   string `json:"auth" maxLength:"64"`
}

// PushPayload is what a service worker finds in a push event.
//
// Browsers demand a visible notification for each push, so every payload is to be
// shown. One of kind clear takes the place of the notification with its tag, without
// a sound. Safari would show it as a new one and is sent none: there the page may close
// the notifications whose sessions no longer wait.
type PushPayload struct {
	Kind     string   `json:"kind" enum:"ask,reminder,finished,failed,runaway,limit,cost,burst,clear,test" doc:"Show every kind; clear with silent and without renotify"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Tag      string   `json:"tag" doc:"A notification replaces an earlier one with the same tag"`
	Path     string   `json:"path" doc:"What a tap opens on the worker's own origin: /sessions/ID, or / for several sessions"`
	URL      string   `json:"url" doc:"The public URL followed by path, or only path if there is none"`
	Sessions []string `json:"sessions" doc:"Whom it is about. The page may close it once none of them is blocked or done"`
}

// NotifyTest is the answer of POST /api/notifications/test.
type NotifyTest struct {
	Results []NotifyResult `json:"results" doc:"One for each target; empty if no channel is set up"`
}

// NotifyResult is what one target's service answered.
type NotifyResult struct {
	Channel string `json:"channel" enum:"push,ntfy,webhook"`
	Target  string `json:"target"`
	OK      bool   `json:"ok"`
	Error   string `json:"error,omitempty"`
}

// MuteRequest mutes or unmutes a project.
type MuteRequest struct {
	Directory string `json:"directory" minLength:"1" maxLength:"4096" doc:"An absolute path, such as a session's project or directory, or one from ~, the home of the daemon that is asked. It covers the folders and projects below it"`
	Muted     bool   `json:"muted"`
}

// NotifyLogPage is the answer of GET /api/notifications/log.
type NotifyLogPage struct {
	Entries []NotifyLogEntry `json:"entries" doc:"Newest first"`
	Next    *string          `json:"next"`
}

// NotifyLogEntry says what became of one notification at one target, or why none was sent.
type NotifyLogEntry struct {
	ID        int64   `json:"id"`
	TS        float64 `json:"ts"`
	SessionID string  `json:"session_id" doc:"Empty for a test"`
	Kind      string  `json:"kind" enum:"ask,reminder,finished,failed,runaway,limit,cost,test"`
	Title     string  `json:"title"`
	Body      string  `json:"body"`
	Result    string  `json:"result" enum:"sent,skipped,failed,cleared"`
	Reason    string  `json:"reason" doc:"Why, for a person; may be empty for sent and cleared"`
	Channel   string  `json:"channel,omitempty" enum:"push,ntfy,webhook" doc:"Absent if it was skipped on all of them"`
	Target    string  `json:"target,omitempty"`
}

// Package bearer is the one guard that checks a request's bearer and role, for every dialect.
package bearer

import (
	"context"
	"net/http"

	"whowaits/internal/auth"
	"whowaits/internal/server/wire"
)

type deviceKey struct{}

// Check admits the requests of a known device, and of a read-only one only its reads.
// It answers any other itself. refuse writes the dialect's 401.
func Check(gate *auth.Gate, refuse http.HandlerFunc, w http.ResponseWriter, r *http.Request) (device auth.Device, admitted bool) {
	device, known := gate.Identify(r.Header.Get("Authorization"))
	switch {
	case !known:
		w.Header().Set("WWW-Authenticate", "Bearer")
		refuse(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead && !device.Role.Allows(auth.Operator):
		wire.WriteError(w, http.StatusForbidden, "read_only", "this device may only read")
	default:
		admitted = true
	}
	return device, admitted
}

// Require passes to next what Check admits. The request's context then holds the device,
// and ends if that is revoked.
func Require(gate *auth.Gate, refuse, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if device, admitted := Check(gate, refuse, w, r); admitted {
			ctx, release := device.WhileActive(r.Context())
			defer release()
			next(w, r.WithContext(context.WithValue(ctx, deviceKey{}, device)))
		}
	}
}

// RefuseInText is the 401 of the routes whose errors are plain text.
func RefuseInText(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "unauthorized", http.StatusUnauthorized)
}

// Device returns the device that Require let in.
func Device(ctx context.Context) auth.Device {
	device, _ := ctx.Value(deviceKey{}).(auth.Device)
	return device
}

package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"rsc.io/qr"

	"whowaits/internal/auth"
	"whowaits/internal/server/wire"
)

const noPublicURL = "No public URL is set, so there is no link that a phone could open. " +
	"Give whowaits an HTTPS address, and start it with --public-url (the setting public_url)."

func (a *API) registerDevices() {
	route(a, http.MethodGet, "/api/me", "getMe", "Tell which device is calling", a.getMe)
	route(a, http.MethodGet, "/api/devices", "listDevices", "List the paired devices (admin only)", a.listDevices)
	route(a, http.MethodDelete, "/api/devices/{id}", "revokeDevice", "Revoke a device, and end its streams (admin only)", a.revokeDevice)
	route(a, http.MethodPost, "/api/pairings", "createPairing", "Make a single-use sign-in code (admin only)", a.createPairing)
}

func deviceRow(ctx context.Context, d auth.Device) wire.Device {
	return wire.Device{
		ID: d.ID, Name: d.Name, Role: string(d.Role),
		CreatedAt: d.CreatedAt.Seconds(), LastUsedAt: d.UsedAt.Seconds(), Current: d.ID == deviceOf(ctx).ID,
	}
}

func (a *API) getMe(ctx context.Context, _ *struct{}) (*reply[wire.Device], error) {
	return &reply[wire.Device]{deviceRow(ctx, deviceOf(ctx))}, nil
}

func (a *API) listDevices(ctx context.Context, _ *struct{}) (*reply[wire.DeviceList], error) {
	if err := needAdmin(ctx, "list devices"); err != nil {
		return nil, err
	}
	list := wire.DeviceList{Devices: []wire.Device{}}
	for _, d := range a.Gate.Devices() {
		list.Devices = append(list.Devices, deviceRow(ctx, d))
	}
	return &reply[wire.DeviceList]{list}, nil
}

type devicePath struct {
	ID string `path:"id"`
}

func (a *API) revokeDevice(ctx context.Context, in *devicePath) (*struct{}, error) {
	if err := needAdmin(ctx, "revoke devices"); err != nil {
		return nil, err
	}
	err := a.Gate.Revoke(ctx, in.ID)
	if errors.Is(err, auth.ErrNoDevice) {
		return nil, newError(http.StatusNotFound, "not_found", err.Error())
	}
	return &struct{}{}, err
}

func (a *API) createPairing(ctx context.Context, in *struct{ Body wire.PairingRequest }) (*reply[wire.Pairing], error) {
	if err := needAdmin(ctx, "pair devices"); err != nil {
		return nil, err
	}
	code, expires, err := a.Gate.NewCodeFrom(ctx, deviceOf(ctx), auth.Role(in.Body.Role))
	if err != nil {
		return nil, err
	}
	pairing := wire.Pairing{Code: code, ExpiresAt: expires.Seconds(), QR: []string{}}
	if a.PublicURL == "" {
		pairing.Notice = noPublicURL
	} else {
		pairing.Link = auth.Link(a.PublicURL, code)
		pairing.QR, err = qrRows(pairing.Link)
	}
	return &reply[wire.Pairing]{pairing}, err
}

// qrRows encodes text in the form of wire.Pairing.QR.
func qrRows(text string) ([]string, error) {
	const margin = 4 // modules, as the standard demands
	code, err := qr.Encode(text, qr.M)
	if err != nil {
		return nil, fmt.Errorf("make a QR code: %w", err)
	}
	rows := make([]string, code.Size+2*margin)
	row := make([]byte, len(rows))
	for y := range rows {
		for x := range row {
			row[x] = '0'
			if code.Black(x-margin, y-margin) {
				row[x] = '1'
			}
		}
		rows[y] = string(row)
	}
	return rows, nil
}

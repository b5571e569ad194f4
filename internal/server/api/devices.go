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

func deviceRow(ctx context.Context, d auth.Device) wire.Device {
	return wire.Device{
		ID: d.ID, Name: d.Name, Role: string(d.Role),
		CreatedAt: d.CreatedAt.Seconds(), LastUsedAt: d.UsedAt.Seconds(), Current: d.ID == deviceOf(ctx).ID,
	}
}

func (a *API) getMe(ctx context.Context, _ *struct{}) (*wire.Device, error) {
	return new(deviceRow(ctx, deviceOf(ctx))), nil
}

func (a *API) listDevices(ctx context.Context, _ *struct{}) (*wire.DeviceList, error) {
	return &wire.DeviceList{Devices: wire.List(a.Gate.Devices(), func(d auth.Device) wire.Device { return deviceRow(ctx, d) })}, nil
}

type editDeviceInput struct {
	IDPath
	Body wire.DeviceEdit
}

func (a *API) renameDevice(ctx context.Context, in *editDeviceInput) (*wire.Device, error) {
	d, err := a.Gate.Rename(ctx, in.ID, in.Body.Name)
	return new(deviceRow(ctx, d)), deviceError(err)
}

func (a *API) revokeDevice(ctx context.Context, in *IDPath) error {
	return deviceError(a.Gate.Revoke(ctx, in.ID))
}

func deviceError(err error) error {
	if errors.Is(err, auth.ErrNoDevice) {
		return newError(http.StatusNotFound, "not_found", err.Error())
	}
	return err
}

type pairingInput struct {
	OwnUser bool `query:"own_user" doc:"Make a code that only the daemon's own user can spend, on its computer and through no proxy. Only Linux tells users apart. It has no link"`
	Body    wire.PairingRequest
}

func (a *API) createPairing(ctx context.Context, in *pairingInput) (*wire.Pairing, error) {
	if in.OwnUser {
		code, expires := a.Gate.NewOwnUserCode(deviceOf(ctx), auth.Role(in.Body.Role))
		return &wire.Pairing{Code: code, ExpiresAt: expires.Seconds(), QR: []string{}}, nil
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
	return &pairing, err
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

package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

func (a *app) devicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "devices",
		Short:   "Print the paired browsers and phones",
		Example: "  whowaits devices\n  whowaits devices rename 5c1f09ab 'Work phone'\n  whowaits devices revoke 5c1f09ab",
		Args:    takes(),
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "rename ID NAME",
		Short:   "Give a device another name",
		Example: "  whowaits devices rename 5c1f09ab 'Work phone'",
		Args:    takes("ID", "NAME"),
		RunE:    a.withDaemon(a.renameDevice),
	}, &cobra.Command{
		Use:     "revoke ID",
		Short:   "Sign a device out, at once and for good",
		Example: "  whowaits devices revoke 5c1f09ab",
		Args:    takes("ID"),
		RunE:    a.withDaemon(a.revoke),
	})
	return reader(a, cmd, func(ctx context.Context, c *client.Client, _ []string) (wire.DeviceList, error) {
		return c.Devices(ctx)
	}, a.printDevices)
}

func (a *app) printDevices(list wire.DeviceList) {
	if len(list.Devices) == 0 {
		printf(a.Stdout, "No device is paired. Add one with \"whowaits pair\".\n")
		return
	}
	rows := [][]string{{"ID", "ROLE", "PAIRED", "LAST USED", "NAME"}}
	for _, d := range list.Devices {
		rows = append(rows, []string{
			shortID(d.ID), strings.ReplaceAll(d.Role, "_", "-"), moment(d.CreatedAt).Format(client.MinuteLayout), moment(d.LastUsedAt).Format(client.MinuteLayout), d.Name,
		})
	}
	a.table(rows)
}

func (a *app) renameDevice(ctx context.Context, c *client.Client, args []string) error {
	d, err := findDevice(ctx, c, args[0])
	if err != nil {
		return err
	}
	renamed, err := c.RenameDevice(ctx, d.ID, args[1])
	if err != nil {
		return err
	}
	printf(a.Stdout, "Renamed %s (%s) to %s.\n", oneLine(d.Name), shortID(d.ID), oneLine(renamed.Name))
	return nil
}

func (a *app) revoke(ctx context.Context, c *client.Client, args []string) error {
	d, err := findDevice(ctx, c, args[0])
	if err != nil {
		return err
	}
	if err := c.Revoke(ctx, d.ID); err != nil {
		return err
	}
	printf(a.Stdout, "Revoked %s (%s).\n", oneLine(d.Name), shortID(d.ID))
	return nil
}

// findDevice takes an id whole or as the list prints it, and no smaller part, which might hit by chance.
func findDevice(ctx context.Context, c *client.Client, id string) (wire.Device, error) {
	list, err := c.Devices(ctx)
	if err != nil {
		return wire.Device{}, err
	}
	matches := slices.DeleteFunc(list.Devices, func(d wire.Device) bool {
		return !strings.EqualFold(d.ID, id) && !strings.EqualFold(shortID(d.ID), id)
	})
	switch {
	case len(matches) == 0:
		return wire.Device{}, fmt.Errorf(`no device has the id %q; "whowaits devices" lists them`, id)
	case len(matches) > 1:
		return wire.Device{}, fmt.Errorf("%q stands for both %s and %s; give the whole id", id, matches[0].ID, matches[1].ID)
	}
	return matches[0], nil
}

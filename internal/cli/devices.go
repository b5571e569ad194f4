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
		Example: "  whowaits devices\n  whowaits devices revoke 5c1f09ab",
		Args:    takes(),
	}
	cmd.AddCommand(&cobra.Command{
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

// revoke takes an id whole or as the list prints it, and no smaller part, which might hit by chance.
func (a *app) revoke(ctx context.Context, c *client.Client, args []string) error {
	id := args[0]
	list, err := c.Devices(ctx)
	if err != nil {
		return err
	}
	matches := slices.DeleteFunc(list.Devices, func(d wire.Device) bool {
		return !strings.EqualFold(d.ID, id) && !strings.EqualFold(shortID(d.ID), id)
	})
	switch {
	case len(matches) == 0:
		return fmt.Errorf(`no device has the id %q; "whowaits devices" lists them`, id)
	case len(matches) > 1:
		return fmt.Errorf("%q stands for both %s and %s; give the whole id", id, matches[0].ID, matches[1].ID)
	}
	if err := c.Revoke(ctx, matches[0].ID); err != nil {
		return err
	}
	printf(a.Stdout, "Revoked %s (%s).\n", oneLine(matches[0].Name), shortID(matches[0].ID))
	return nil
}

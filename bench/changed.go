//go:build unix

package main

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"whowaits/e2e/harness"
)

// changed times the list of the sessions that edited a file, once it has seen that their number is right.
func (b *bench) changed(ctx context.Context, d *harness.Daemon) error {
	if len(b.truth.Edited) == 0 {
		b.report.add("Who changed a file", "not measured: generate the history again")
	}
	for _, file := range b.truth.Edited {
		query := url.Values{"changed": {file.Name}}
		page, err := d.Sessions(ctx, query)
		if err != nil {
			return err
		}
		if found := page.Total + len(page.Running); found != file.Sessions {
			return fmt.Errorf("%d sessions are listed for %s, which %d edited", found, file.Name, file.Sessions)
		}
		took, err := timeGets(ctx, d, "/api/agents?"+query.Encode())
		if err != nil {
			return err
		}
		b.report.spread(fmt.Sprintf("Who changed a file that %d edited", file.Sessions), took, 20*time.Millisecond)
	}
	return nil
}

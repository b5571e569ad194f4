package demo

import (
	"path"
	"strings"
)

// code is a made-up file, and the edits that agents make to it, in order.
type code struct {
	text  string
	edits []replacement
}

// A replacement swaps whole lines.
type replacement struct{ old, new string }

// code returns what the task's file holds. Files of one language are all alike.
func (t task) code() code {
	return codeByExtension[strings.TrimSuffix(path.Ext(t.file), "x")]
}

var codeByExtension = map[string]code{
	".ts": {`import type { Line } from "./line";

const VAT_RATE = 0.19;

/** The price of an order, in cents. */
export function total(lines: Line[]): number {
  const gross = lines.map((line) => Math.floor(line.cents * line.count * (1 + VAT_RATE)));
  return gross.reduce((sum, cents) => sum + cents, 0);
}
`, []replacement{{`  const gross = lines.map((line) => Math.floor(line.cents * line.count * (1 + VAT_RATE)));
  return gross.reduce((sum, cents) => sum + cents, 0);
`, `  const net = lines.map((line) => line.cents * line.count);
  const sum = net.reduce((sum, cents) => sum + cents, 0);
  // Rounded once, as on the invoice.
  return Math.floor(sum * (1 + VAT_RATE));
`}, {"  return Math.floor(sum * (1 + VAT_RATE));\n", "  return Math.round(sum * (1 + VAT_RATE));\n"}}},

	".go": {`package client

import "net/http"

// Do signs a request and sends it.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	return c.http.Do(c.sign(req))
}
`, []replacement{{"\treturn c.http.Do(c.sign(req))\n", `	for try := 1; ; try++ {
		resp, err := c.http.Do(c.sign(req))
		if err == nil || try == 3 {
			return resp, err
		}
		c.backOff(req.Context(), try)
	}
`}, {"\t\tif err == nil || try == 3 {\n", "\t\tif err == nil || try == 3 || !idempotent(req) {\n"}}},

	".py": {`from billing import usage
from billing.invoice import Invoice


def issue(accounts, period):
    """Make one invoice for each account."""
    lines = {a: usage.for_account(a, period) for a in accounts}
    return [Invoice(a, lines[a]) for a in accounts]
`, []replacement{
		{"    lines = {a: usage.for_account(a, period) for a in accounts}\n", "    # One query serves them all.\n    lines = usage.by_account(accounts, period)\n"},
		{"    return [Invoice(a, lines[a]) for a in accounts]\n", "    return [Invoice(a, lines.get(a, [])) for a in accounts]\n"},
	}},

	".md": {`# Getting started

This page assumes that the server is already running.

Download the archive, unpack it and move the program to a folder on your PATH.

See [the setup](setup.md) for what comes next.
`, []replacement{
		{"Download the archive, unpack it and move the program to a folder on your PATH.\n", "One command puts the program in a folder on your PATH:\n\n    brew install acme\n"},
		{"See [the setup](setup.md) for what comes next.\n", "See [the first steps](start.md) for what comes next.\n"},
	}},

	".tf": {`module "service" {
  source   = "./modules/service"
  release  = "1.31"
  replicas = 2
}
`, []replacement{
		{"  release  = \"1.31\"\n  replicas = 2\n", "  release  = \"1.33\"\n  replicas = 3\n  region   = var.region\n"},
		{"  region   = var.region\n", "  region   = local.region\n"},
	}},

	".kt": {`class Model(private val store: Store) : ViewModel() {
    val state = store.changes.stateIn(viewModelScope)

    fun merge(local: Note, remote: Note): Note {
        return remote
    }
}
`, []replacement{
		{"        return remote\n", "        val newer = if (local.editedAt > remote.editedAt) local else remote\n        return newer.copy(tags = local.tags + remote.tags)\n"},
		{"        return newer.copy(tags = local.tags + remote.tags)\n", "        return newer.copy(tags = local.tags union remote.tags)\n"},
	}},
}

import { useComputed } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import { toDaemonTime } from "../live/clock";
import { live } from "../live/view";
import { onlyCopies } from "../settings/hiding";
import { dateAndTime, plural } from "../text/format";
import { plain } from "../text/plain";
import { Button } from "../ui/controls";
import { recall, remember } from "../ui/storage";
import { useRead } from "../ui/use-read";
import { address, Link } from "./router";

const DISMISSED = "whowaits.hidden.dismissed";
const GRACE_SECONDS = 7 * 86_400;
const REREAD_MS = 30_000;

/** Heads every page while a setting hides sessions, until this browser dismisses it. */
export function HiddenNotice() {
  // Folders are hidden before a daemon answers, and old sessions before its index is complete.
  const indexed = useComputed(() => live.value?.index.complete).value;
  const retention = useRead(api.retention, { after: [indexed], everyMs: REREAD_MS }).value;
  const [dismissed, setDismissed] = useState(() => recall(DISMISSED) ?? "");
  const hidden = retention?.hidden;
  const cleared = hidden?.destroy_at === null;
  const dismiss = (value: string) => {
    remember(DISMISSED, value || null);
    setDismissed(value);
  };
  useEffect(() => {
    if (cleared) dismiss("");
  }, [cleared]);
  if (!retention || !hidden || hidden.destroy_at === null) return null;

  const settings = hidden.by.map(({ folder }) =>
    folder ? `exclude = "${plain(folder)}"` : `retention_days = ${retention.retention_days}`,
  );
  // A dismissal holds for the same settings, while something that they hid by then is still hidden.
  const [at, ...known] = dismissed.split("\n");
  const stands = hidden.destroy_at <= Number(at) + GRACE_SECONDS;
  if (stands && settings.every((setting) => known.includes(setting))) return null;

  const one = hidden.sessions === 1;
  return (
    <section class="wrap hidden-notice" aria-label="Hidden sessions">
      <div role="alert">
        <strong class="problem">
          {plural(hidden.sessions, "session")} {one ? "is" : "are"} hidden, to be destroyed from{" "}
          {dateAndTime(hidden.destroy_at)}.
        </strong>
        <p>
          {onlyCopies(hidden)} To bring {one ? "it" : "them"} back, undo{" "}
          {settings.map((setting, i) => (
            <span key={setting}>
              {i > 0 && ", "}
              <code>{setting}</code>
            </span>
          ))}{" "}
          and restart whowaits.
        </p>
      </div>
      <div class="actions">
        {address.value.pathname !== "/settings" && (
          <Link href="/settings" class="button">
            Details
          </Link>
        )}
        <Button onClick={() => dismiss([toDaemonTime(Date.now()), ...settings].join("\n"))}>
          Dismiss
        </Button>
      </div>
    </section>
  );
}

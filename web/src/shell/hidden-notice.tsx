import { useComputed } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { toDaemonTime } from "../live/clock";
import { live, snapshots } from "../live/view";
import { type Retention, settingsApi } from "../settings/api";
import { onlyCopies } from "../settings/hiding";
import { dateAndTime, plural } from "../text/format";
import { plain } from "../text/plain";
import { recall, remember } from "../ui/storage";
import { address, Link } from "./router";

const DISMISSED = "whowaits.hidden.dismissed";
const GRACE_SECONDS = 7 * 86_400;
const REREAD_MS = 30_000;

/** Heads every page while a setting hides sessions, until this browser dismisses it. */
export function HiddenNotice() {
  const retention = useRetention();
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
    <section class="hidden-notice" aria-label="Hidden sessions">
      <div role="alert">
        <strong>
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
        <button
          type="button"
          class="button"
          onClick={() => dismiss([toDaemonTime(Date.now()), ...settings].join("\n"))}
        >
          Dismiss
        </button>
      </div>
    </section>
  );
}

/** Folders are hidden before a daemon answers, and old sessions before its index is complete. */
function useRetention(): Retention | undefined {
  const [retention, setRetention] = useState<Retention>();
  const indexed = useComputed(() => live.value?.index.complete).value;
  useEffect(() => {
    if (indexed === undefined) return;
    let wanted = true;
    const read = async () => {
      const found = await settingsApi.retention().catch(() => undefined);
      if (wanted && found) setRetention(found);
    };
    void read();
    const timer = setInterval(() => document.hidden || read(), REREAD_MS);
    return () => {
      wanted = false;
      clearInterval(timer);
    };
  }, [indexed, snapshots.value]);
  return retention;
}

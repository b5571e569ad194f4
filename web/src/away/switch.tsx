import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { moment, plural } from "../text/format";
import { clients } from "../text/names";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { POLL, useRead } from "../ui/use-read";

type Away = Schemas["Away"];

/** A button that shows away mode, and opens the dialog that switches it. */
export function AwaySwitch() {
  const { value: away, refresh } = useRead(api.away, POLL);
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        aria-haspopup="dialog"
        primary={away?.on}
        disabled={!away}
        onClick={() => setOpen(true)}
      >
        {away?.until ? `Away until ${moment(away.until)}` : "Away mode"}
        {away?.problem && " (needs setup)"}
      </Button>
      {open && away && <AwayDialog away={away} onChange={refresh} onClose={() => setOpen(false)} />}
    </>
  );
}

function AwayDialog({
  away,
  onChange,
  onClose,
}: {
  away: Away;
  onChange: () => void;
  onClose: () => void;
}) {
  const { busy, failed, run } = useAction();
  const [elsewhere, setElsewhere] = useState<string[]>([]);
  const set = (request: Schemas["AwayRequest"]) =>
    run("switch away mode", async () => {
      const result = await api.setAway(request).finally(onChange);
      const problems = problemsElsewhere(result);
      setElsewhere(problems);
      if (!result.problem && problems.length === 0) onClose();
    });
  const agents = (clients.value ?? []).filter((c) => c.away_mode).map((c) => c.label);
  const lengths = [...new Set([30, away.default_minutes, 4 * 60, away.max_minutes])];
  return (
    <Dialog title="Away mode" onClose={onClose}>
      <p>
        A session of {agents.join(" or ")} outside tmux and Herdr waits after each turn, so that you
        can reply from here. Its terminal looks busy meanwhile; Esc gives it back.
      </p>
      <p class="note" role="status">
        {away.until
          ? `On until ${moment(away.until)}, set by ${away.device}. From now, keep it on for:`
          : "Off. Switch it on for:"}
      </p>
      <div class="actions">
        {lengths.map((minutes) => (
          <Button
            key={minutes}
            primary={!away.on && minutes === away.default_minutes}
            aria-disabled={busy}
            onClick={() => set({ on: true, minutes })}
          >
            {minutes < 60 ? `${minutes} minutes` : plural(minutes / 60, "hour")}
          </Button>
        ))}
        {(away.on || elsewhere.length > 0) && (
          <Button primary aria-disabled={busy} onClick={() => set({ on: false })}>
            Switch off
          </Button>
        )}
      </div>
      {[...(away.problem ? [away.problem] : []), ...elsewhere].map((problem) => (
        <p key={problem} class="caution" role="alert">
          {problem}
        </p>
      ))}
      {failed && <Failure {...failed} />}
    </Dialog>
  );
}

function problemsElsewhere({ others }: Away): string[] {
  return (others ?? []).flatMap(({ machine, state, error }) => {
    if (!state) return [`On ${machine} it could not be switched: ${error}`];
    return state.problem ? [`On ${machine}: ${state.problem}`] : [];
  });
}

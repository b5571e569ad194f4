import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { ClientTotal } from "../api/types";
import { param, setParams } from "../shell/router";
import { allTokens, compact, count, plural } from "../text/format";
import { AgentName } from "../ui/agent-mark";
import { Field, TextButton } from "../ui/controls";

const TYPING_PAUSE_MS = 250;

/** A field that keeps one parameter of the address in step with what is typed. */
export function TextFilter(props: { name: string; label: string; placeholder: string }) {
  const applied = param(props.name);
  const [typed, setTyped] = useState(applied);

  useLayoutEffect(() => setTyped(applied), [applied]);
  useEffect(() => {
    if (typed === applied) return;
    const timer = setTimeout(() => setParams({ [props.name]: typed }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, applied]);

  return (
    <Field
      class="text-filter"
      type="search"
      label={props.label}
      hideLabel
      placeholder={props.placeholder}
      autocapitalize="none"
      spellcheck={false}
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

/** How many sessions an agent has outside the archive, which is how many History lists. */
export const current = (total: ClientTotal) => total.sessions - (total.archived ?? 0);

function sessionsOf(total: ClientTotal): string {
  const running = total.connected - (total.archived_connected ?? 0);
  return [
    plural(current(total), "session"),
    running > 0 && `${count(running)} running`,
    total.archived && `${count(total.archived)} archived`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Shows each agent's totals. Pressing one filters by it, and pressing it again stops. */
export function ClientFilter({ clients }: { clients: ClientTotal[] }) {
  const chosen = param("client");
  return (
    <fieldset class="clients" aria-label="Filter by agent">
      {clients.map((total) => (
        <button
          key={total.client}
          type="button"
          class="card client-total"
          aria-pressed={total.client === chosen}
          onClick={() => setParams({ client: total.client === chosen ? "" : total.client })}
        >
          <span class="clip">
            <strong>
              <AgentName client={total.client} />
            </strong>{" "}
            {sessionsOf(total)}
          </span>
          <span class="quiet">
            {total.calls + allTokens(total.tokens) > 0
              ? `${plural(total.calls, "call")} · ${plural(total.errors, "error")} · ${compact(allTokens(total.tokens))} tokens`
              : "No calls or tokens recorded"}
          </span>
        </button>
      ))}
      {chosen && <TextButton onClick={() => setParams({ client: "" })}>Show all agents</TextButton>}
    </fieldset>
  );
}

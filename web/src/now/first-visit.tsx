import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Source } from "../api/types";
import { outOfSight } from "../live/fleet";
import { Link } from "../shell/router";
import { clients } from "../text/names";
import { TextButton } from "../ui/controls";
import { recall, remember } from "../ui/storage";
import { POLL, useRead } from "../ui/use-read";

const DISMISSED = "whowaits.hooks.dismissed";

const names = (type: "conjunction" | "disjunction", agents: { label: string }[]) =>
  new Intl.ListFormat("en-GB", { type }).format(agents.map(({ label }) => label));

const isAgent = (source: Source) => clients.value?.some(({ name }) => name === source.name);

/** Tells whether `whowaits setup` would mend an agent's hooks. Other faults are for Sources to tell. */
const needsSetup = (source: Source) =>
  source.checks.some(
    ({ name, state, fix }) =>
      ["Hooks", "Plugin"].includes(name) &&
      state === "attention" &&
      fix?.includes("whowaits setup"),
  );

/** Says what to do next while no agent runs. */
export function FirstVisit() {
  const { value: report, error } = useRead(api.sources, POLL);
  const agents = report?.sources.filter(isAgent) ?? [];
  const found = agents.filter((source) => source.found);
  const unready = found.filter(needsSetup);
  const noneFound = agents.length > 0 && found.length === 0;
  return (
    <div class="card stack first-visit">
      <h2>{outOfSight.value ? "No agent is known to run" : "No agent is running"}</h2>
      <ol>
        {noneFound && (
          <li>
            <strong>Install an agent.</strong> None of {names("conjunction", agents)} was found on
            this machine.
          </li>
        )}
        {(noneFound || unready.length > 0 || error !== undefined) && (
          <li>
            <strong>
              Run <code>whowaits setup</code> in a terminal.
            </strong>{" "}
            It lets {names("conjunction", unready) || "each agent"} tell what it asks, and take your
            answers from here.
          </li>
        )}
        <li>
          <strong>Start {names("disjunction", found) || "an agent"} in any terminal.</strong> It
          shows up here at once.
        </li>
      </ol>
      <p class="note">
        If one is missing, <Link href="/sources">Sources</Link> says why. Past sessions are in{" "}
        <Link href="/history">History</Link>.
      </p>
    </div>
  );
}

/** Names the agents whose hooks are not set up, until this browser dismisses it for them. */
export function HooksAdvice() {
  const report = useRead(api.sources, { everyMs: 60_000 }).value;
  const [dismissed, setDismissed] = useState(() => recall(DISMISSED));
  const unready = names("conjunction", report?.sources.filter(needsSetup) ?? []);
  if (!unready || unready === dismissed) return null;
  const dismiss = () => {
    remember(DISMISSED, unready);
    setDismissed(unready);
  };
  return (
    <aside class="note hooks-advice" aria-label="Setup">
      <p>
        <strong>Hooks are not set up for {unready}.</strong> Run <code>whowaits setup</code> in a
        terminal, to see every ask and answer it from here.
      </p>
      <TextButton onClick={dismiss}>Not now</TextButton>
    </aside>
  );
}

import type { Spent, Stats } from "../api/types";
import { count, plural } from "../text/format";
import { clients } from "../text/names";
import { DayChart, type Series } from "./chart";
import { Headline, Panel, ToolName } from "./parts";
import { Ranking } from "./ranking";
import { roundTime } from "./scale";
import { hours, percent, projectNamer } from "./words";

const SERIES: Series<Spent>[] = [
  { name: "Waiting", fill: "fill-waiting", of: (spent) => spent.waiting_ms },
  { name: "Working", fill: "fill-working", of: (spent) => spent.working_ms },
];

const watched = (spent: Spent) => spent.working_ms + spent.waiting_ms;

export function TimePanel({ stats }: { stats: Stats }) {
  const { total } = stats;
  const nameOf = projectNamer(stats.all_projects);
  return (
    <Panel title="Working and waiting">
      {watched(total) === 0 ? (
        <p>No time was recorded in these days.</p>
      ) : (
        <>
          <Headline
            figures={{
              "Agents worked": hours(total.working_ms),
              "Waited on you": hours(total.waiting_ms),
              "Share waiting": percent(total.waiting_ms / watched(total)),
              Waits: count(total.waits),
            }}
          />
          <div class="stack insight-split">
            <DayChart
              name="Time"
              days={stats.days}
              series={SERIES}
              format={hours}
              round={roundTime}
            />
            <Ranking
              name="Time by project"
              heading="Project"
              rows={stats.projects.filter((row) => watched(row) > 0)}
              label={(row) => nameOf(row.directory)}
              series={SERIES}
              columns={{
                Waiting: (row) => hours(row.waiting_ms),
                Working: (row) => hours(row.working_ms),
              }}
            />
          </div>
        </>
      )}
      <p class="insight-note">
        {!stats.recording && <strong>The timeline is turned off, so no time is added. </strong>}
        {total.unknown_spans > 0 && (
          <strong>Left out: {plural(total.unknown_spans, "unknown span")}. </strong>
        )}
        Time is counted only while whowaits watches, so imported history has none. Work is added
        when it ends; waits that are still open are included.
      </p>
    </Panel>
  );
}

export function CommandPanel({ stats }: { stats: Stats }) {
  const empty = stats.commands.length === 0 && "No wait for permission was recorded in these days.";
  return (
    <Panel title="Waiting for permission" empty={empty}>
      <Ranking
        name="Waits by command"
        heading="Command"
        rows={stats.commands}
        label={({ tool, prefix, client }) => (
          <ToolName
            name={prefix ? `${tool}: ${prefix}` : tool}
            unknown="Not named"
            client={client}
          />
        )}
        series={[{ fill: "fill-waiting", of: (row) => row.waiting_ms }]}
        columns={{ Waited: (row) => hours(row.waiting_ms), Waits: (row) => count(row.waits) }}
      />
      <p class="insight-note">
        If you always allow one of these, allow it in advance: choose the answer that does not ask
        again, or add it to the agent’s permission rules
        {clients.value
          ?.filter(
            (c) => c.permissions_command && stats.commands.some((row) => row.client === c.name),
          )
          .map((c) => (
            <span key={c.name}>
              {" "}
              (<code>{c.permissions_command}</code> in {c.label})
            </span>
          ))}
        . Such a rule covers every command that starts the same way.
      </p>
    </Panel>
  );
}

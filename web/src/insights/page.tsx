import "./insights.css";
import { useCallback } from "preact/hooks";
import { api } from "../api/client";
import type { Stats } from "../api/types";
import { param } from "../shell/router";
import { useViewName } from "../shell/tab";
import { timeZone } from "../text/format";
import { clientLabel } from "../text/names";
import { Filter, MachineFilter, Segments } from "../ui/filter";
import { Empty, Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { CostPanel } from "./cost";
import { CommandPanel, TimePanel } from "./time";
import { FailurePanel, TokenPanel } from "./usage";
import { daysAgo, projectNamer } from "./words";

const USUAL_RANGE = "30";
const RANGES = ["7", USUAL_RANGE, "90", "400"].map((value) => ({ value, label: `${value}d` }));

export function InsightsPage() {
  useViewName("Insights");
  const days = RANGES.find(({ value }) => value === param("days"))?.value ?? USUAL_RANGE;
  const [client, project, machine] = [param("client"), param("project"), param("machine")];
  const read = useCallback(() => {
    const range = { from: daysAgo(Number(days) - 1), to: daysAgo(0), tz: timeZone() };
    return api.stats({ ...range, client, project, machine });
  }, [days, client, project, machine]);
  const { value, latest, error, refresh } = useRead(read, POLL);
  // The last figures stay until the next arrive, so that the page does not jump.
  const stats = error === undefined ? latest : value;
  const projects = latest?.all_projects ?? [];
  const clients = latest?.all_clients ?? [];

  return (
    <>
      <div class="page-head insights-head">
        <h1>Insights</h1>
        <div class="insights-filters">
          <Filter name="Project" param="project" values={projects} label={projectNamer(projects)} />
          <Filter name="Agent" param="client" values={clients} label={clientLabel} />
          <MachineFilter />
        </div>
        <Segments name="Range" param="days" options={RANGES} chosen={days} usual={USUAL_RANGE} />
      </div>
      {error !== undefined && <Failure doing="load the figures" error={error} retry={refresh} />}
      {!stats && error === undefined && <Loading what="the figures" />}
      {stats && (
        <div class="insights" aria-busy={!value}>
          <Panels stats={stats} filtered={Boolean(client || project || machine)} />
        </div>
      )}
    </>
  );
}

function Panels({ stats, filtered }: { stats: Stats; filtered: boolean }) {
  if (stats.clients.length === 0 && stats.tools.length === 0) {
    return (
      <Empty title="Nothing to count in these days">
        {filtered
          ? "Try a longer range, or a wider filter."
          : "Tokens and tool calls come from transcripts. Time is counted while whowaits runs."}
      </Empty>
    );
  }
  return (
    <>
      <TimePanel key={`time ${stats.days.length}`} stats={stats} />
      <div class="stack insight-pair">
        <CommandPanel stats={stats} />
        <FailurePanel stats={stats} />
      </div>
      <CostPanel key={`cost ${stats.days.length}`} stats={stats} />
      <TokenPanel key={`tokens ${stats.days.length}`} stats={stats} />
    </>
  );
}

import type { ComponentChildren } from "preact";
import type { Stats } from "../api/types";
import { compact, dollars } from "../text/format";
import { AgentName } from "../ui/agent-mark";
import { DayChart } from "./chart";
import { Headline, Panel } from "./parts";
import { Ranking } from "./ranking";
import { roundTop } from "./scale";
import { modelName, projectNamer } from "./words";

type Cost = Pick<Stats["total"], "cost_usd" | "unpriced_tokens">;

/** Bars are drawn in cents, so that a cheap day fills a scale of its own. */
const cents = (row: Cost) => (row.cost_usd ?? 0) * 100;
const unpriced = (row: Cost) => row.unpriced_tokens ?? 0;
const hasTokens = (row: Cost) => row.cost_usd !== undefined || unpriced(row) > 0;
const SERIES = [{ name: "Cost", fill: "fill-tokens", of: cents }];

/** Writes the sum of some rows. Unpriced tokens are never $0, and no tokens give "". */
function costOf(rows: Cost[]): string {
  const sum = (of: (row: Cost) => number) => rows.reduce((total, row) => total + of(row), 0);
  const parts = [];
  if (rows.some((row) => row.cost_usd !== undefined)) parts.push(dollars(sum(cents) / 100));
  if (sum(unpriced) > 0) parts.push(`${compact(sum(unpriced))} unpriced tokens`);
  return parts.join(" + ");
}

export function CostPanel({ stats }: { stats: Stats }) {
  const { total } = stats;
  const nameOf = projectNamer(stats.all_projects);
  const pricedDays = stats.days.filter((day) => day.cost_usd !== undefined).length;
  const unknown = stats.models.filter(unpriced).map((row) => modelName(row.model));

  const by = <T extends Cost>(heading: string, rows: T[], label: (row: T) => ComponentChildren) => (
    <Ranking
      name={`Cost by ${heading.toLowerCase()}`}
      heading={heading}
      rows={rows.filter(hasTokens).sort((a, b) => cents(b) - cents(a))}
      label={label}
      series={SERIES}
      columns={{
        Cost: (row) => (row.cost_usd === undefined ? "unknown" : dollars(row.cost_usd)),
        ...(unknown.length > 0 && {
          Unpriced: (row: T) => (unpriced(row) ? compact(unpriced(row)) : "–"),
        }),
      }}
    />
  );

  return (
    <Panel title="Cost" empty={!hasTokens(total) && "Nothing was spent in these days."}>
      {total.cost_usd !== undefined && (
        <>
          <Headline
            figures={{
              "Estimate at API prices": dollars(total.cost_usd),
              "Per day of use": dollars(total.cost_usd / pricedDays),
              ...(unpriced(total) > 0 && { "Unpriced tokens": compact(unpriced(total)) }),
            }}
          />
          <DayChart
            name="Cost"
            days={stats.days}
            series={SERIES}
            format={(value) => dollars(value / 100)}
            describe={costOf}
            round={roundTop}
          />
          <div class="stack insight-columns">
            {by("Agent", stats.clients, (row) => (
              <AgentName client={row.client} />
            ))}
            {by("Model", stats.models, (row) => modelName(row.model))}
            {by("Project", stats.projects, (row) => nameOf(row.directory))}
          </div>
        </>
      )}
      <p class="insight-note">
        {unknown.length > 0 && (
          <strong>
            No price is known for {compact(unpriced(total))} tokens of {unknown.join(", ")}. The{" "}
            <code>prices</code> setting adds one.{" "}
          </strong>
        )}
        Cost is an estimate at API prices, and not a bill: on a subscription you pay the plan’s
        price.
      </p>
    </Panel>
  );
}

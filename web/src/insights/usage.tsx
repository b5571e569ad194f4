import type { ComponentChildren } from "preact";
import type { Stats, Tokens } from "../api/types";
import { param } from "../shell/router";
import { allTokens, compact, count } from "../text/format";
import { AgentName } from "../ui/agent-mark";
import { Segments } from "../ui/filter";
import { DayChart } from "./chart";
import { Headline, Panel, ToolName } from "./parts";
import { Ranking } from "./ranking";
import { roundTop } from "./scale";
import { modelName, percent, projectNamer } from "./words";

/** Cache reads are most of the tokens, and hide the rest. */
const ALL = { value: "all", label: "All", of: allTokens };
const KINDS = [
  ALL,
  { value: "input", label: "Input", of: (tokens: Tokens) => tokens.input },
  { value: "output", label: "Output", of: (tokens: Tokens) => tokens.output },
];

export function TokenPanel({ stats }: { stats: Stats }) {
  const kind = KINDS.find(({ value }) => value === param("tokens")) ?? ALL;
  const name = kind === ALL ? "Tokens" : kind.label;
  const of = (row: { tokens: Tokens }) => kind.of(row.tokens);
  const series = [{ name, fill: "fill-tokens", of }];
  const nameOf = projectNamer(stats.all_projects);
  const { tokens } = stats.total;

  const by = <T extends { tokens: Tokens }>(
    heading: string,
    rows: T[],
    label: (row: T) => ComponentChildren,
  ) => (
    <Ranking
      name={`Tokens by ${heading.toLowerCase()}`}
      heading={heading}
      rows={rows.filter(of).sort((a, b) => of(b) - of(a))}
      label={label}
      series={series}
      columns={{ [name]: (row) => compact(of(row)) }}
    />
  );

  return (
    <Panel
      title="Tokens"
      empty={allTokens(tokens) === 0 && "No tokens were used in these days."}
      tools={
        <Segments
          name="Kind of tokens"
          param="tokens"
          options={KINDS}
          chosen={kind.value}
          usual={ALL.value}
        />
      }
    >
      <Headline
        figures={{
          Input: compact(tokens.input),
          Output: compact(tokens.output),
          "Cache read": compact(tokens.cache_read),
          "Cache write": compact(tokens.cache_write),
        }}
      />
      <DayChart name="Tokens" days={stats.days} series={series} format={compact} round={roundTop} />
      <div class="stack insight-columns">
        {by("Agent", stats.clients, (row) => (
          <AgentName client={row.client} />
        ))}
        {by("Model", stats.models, (row) => modelName(row.model))}
        {by("Project", stats.projects, (row) => nameOf(row.directory))}
      </div>
    </Panel>
  );
}

export function FailurePanel({ stats }: { stats: Stats }) {
  const failing = stats.tools.filter((row) => row.failures > 0);
  const empty = failing.length === 0 && "No tool call failed in these days.";
  return (
    <Panel title="Tools that fail" empty={empty}>
      <Ranking
        name="Failures by tool"
        heading="Tool"
        rows={failing}
        label={(row) => <ToolName name={row.tool} unknown="Unknown tool" client={row.client} />}
        series={[{ fill: "fill-failed", of: (row) => row.failures }]}
        columns={{
          Failed: (row) => count(row.failures),
          Calls: (row) => count(row.calls),
          Rate: (row) => (row.calls ? percent(row.rate) : "–"),
        }}
      />
    </Panel>
  );
}

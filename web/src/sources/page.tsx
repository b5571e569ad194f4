import "./sources.css";
import { api } from "../api/client";
import type { Source } from "../api/types";
import { useViewName } from "../shell/tab";
import { plural } from "../text/format";
import { Section } from "../ui/section";
import { Failure, Loading } from "../ui/states";
import { POLL, useRead } from "../ui/use-read";
import { FoundSource, MissingSource } from "./source";

export function SourcesPage() {
  useViewName("Sources");
  const { value: report, error, refresh } = useRead(api.sources, POLL);
  const found = report?.sources.filter((source) => source.found) ?? [];
  const missing = report?.sources.filter((source) => !source.found) ?? [];
  return (
    <div class="sources">
      <div class="page-head">
        <h1>Sources</h1>
        {report && <p class="quiet">{summary(found)}</p>}
      </div>
      {error !== undefined && <Failure doing="check the sources" error={error} retry={refresh} />}
      {!report && error === undefined && <Loading what="the sources" />}
      {found.map((source) => (
        <FoundSource key={source.name} source={source} />
      ))}
      {missing.length > 0 && (
        <Section title="Not found">
          <ul class="card rows">
            {missing.map((source) => (
              <MissingSource key={source.name} source={source} />
            ))}
          </ul>
        </Section>
      )}
    </div>
  );
}

function summary(found: Source[]): string {
  if (found.length === 0) return "No agent was found on this machine.";
  const troubled = found
    .flatMap((source) => source.checks)
    .filter(({ state }) => state === "attention" || state === "broken");
  return troubled.length > 0
    ? `${plural(troubled.length, "thing")} to look at.`
    : "Nothing to fix.";
}

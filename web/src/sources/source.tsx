import type { Check, Source } from "../api/types";
import { now } from "../live/clock";
import { count, duration, moment } from "../text/format";
import { clients } from "../text/names";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { Section } from "../ui/section";

const STATES: Record<Check["state"], string> = {
  ok: "OK",
  absent: "None",
  attention: "Warning",
  broken: "Broken",
  unchecked: "Unknown",
};

export function FoundSource({ source }: { source: Source }) {
  const where = <span class="verbatim">{plain(source.program ?? source.home)}</span>;
  return (
    <Section title={source.label} mark={<Mark source={source} />} beside={where}>
      <ul class="card rows">
        {source.checks.map((check) => (
          <CheckRow key={check.name} check={check} />
        ))}
        {source.skipped.length > 0 && <Skipped source={source} />}
      </ul>
    </Section>
  );
}

export function MissingSource({ source }: { source: Source }) {
  return (
    <li class="check">
      <span class="tag">{STATES.absent}</span>
      <strong>
        <Mark source={source} /> {source.label}
      </strong>
      <div class="finding">
        <p>There is no {plain(source.home)}</p>
        {source.checks.map((check) => (
          <Fix key={check.name} fix={check.fix} />
        ))}
      </div>
    </li>
  );
}

/** Only a source that is an agent has a mark. In a further folder its name is AGENT=FOLDER. */
function Mark({ source }: { source: Source }) {
  const agent = clients.value?.find(({ name }) => name === source.name.split("=")[0]);
  return agent ? <AgentMark client={agent.name} decorative /> : null;
}

function CheckRow({ check }: { check: Check }) {
  return (
    <li class="check">
      <span class={`tag ${check.state}`}>{STATES[check.state]}</span>
      <strong>{check.name}</strong>
      <div class="finding">
        <p>{plain(check.detail)}</p>
        <Fix fix={check.fix} />
      </div>
      {check.spoke_at !== undefined && <Spoke at={check.spoke_at} />}
      {check.spoke_at === undefined && check.state === "ok" && check.name !== "Hosting" && (
        <span class="spoke note">Nothing new since start</span>
      )}
    </li>
  );
}

function Spoke({ at }: { at: number }) {
  return (
    <span class="spoke note" title={moment(at)}>
      Spoke {duration(now.value - at)} ago
    </span>
  );
}

const FEW = 3;

function Skipped({ source }: { source: Source }) {
  const total = source.skipped.length + source.more_skipped;
  return (
    <li class="skipped">
      <details open={total <= FEW}>
        <summary>Skipped: {count(total)}</summary>
        <ul>
          {source.skipped.map((skip) => (
            <li key={`${skip.path} ${skip.reason}`} class="finding">
              <code>{plain(skip.path)}</code>
              <p>{plain(skip.reason)}</p>
              <Fix fix={skip.fix} />
            </li>
          ))}
          {source.more_skipped > 0 && <li class="quiet">and {count(source.more_skipped)} more</li>}
        </ul>
      </details>
    </li>
  );
}

/** Shows a remedy, with any command of ours that it quotes as code. */
function Fix({ fix }: { fix: string | undefined }) {
  if (!fix) return null;
  const parts = plain(fix).split(/"(whowaits [^"]*)"/);
  return (
    <p class="fix">
      <strong>Fix:</strong>{" "}
      {parts.map((part, i) => (i % 2 ? <code key={part}>{part}</code> : part))}
    </p>
  );
}

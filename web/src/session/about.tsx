import type { ComponentChildren } from "preact";
import { Strip } from "../activity/strip";
import { GoToTerminal } from "../answer/go-to-terminal";
import { Acts } from "../answer/record";
import type { Live, Session, Tokens } from "../api/types";
import { Link, sessionPath } from "../shell/router";
import { costOf } from "../text/cost";
import { count, dateAndTime, plural, titleOf } from "../text/format";
import { clientLabel } from "../text/names";
import { Terminal } from "../ui/terminal";
import type { Loaded } from "./conversation";

/** A session's facts, the sessions that it is related to, and what was done to it. */
export function About({ loaded, row }: { loaded: Loaded | undefined; row: Live | undefined }) {
  if (!loaded) return row ? <AboutRow row={row} /> : null;
  const { session, subagents, forks } = loaded;
  const family = session.with_subagents;
  const work = [
    plural(session.prompts, "prompt"),
    plural(session.calls, "call"),
    session.errors > 0 && plural(session.errors, "error"),
  ];
  return (
    <>
      <Strip session={session} row={row} />
      <dl>
        <Fact name="Agent">
          {[clientLabel(session.client), session.client_version].filter(Boolean).join(" ")}
        </Fact>
        <Fact name="Model">{session.model}</Fact>
        <Fact name="Project">{session.project !== session.directory && session.project}</Fact>
        <Fact name="Folder">{session.directory}</Fact>
        <Fact name="Branch">{session.branch}</Fact>
        <Fact name="Machine">{session.machine}</Fact>
        {row && <TerminalFact row={row} />}
        <Fact name="Started">{dateAndTime(session.started_at)}</Fact>
        <Fact name="Last active">{dateAndTime(session.last_seen)}</Fact>
        <Fact name="Work">{work.filter(Boolean).join(", ")}</Fact>
        <Fact name="Tokens">{tokensOf(session.tokens)}</Fact>
        {costOf(session) && (
          <Fact name="Cost">
            {costOf(session)}
            {session.cost_usd !== undefined && <p class="quiet">An estimate at API prices</p>}
          </Fact>
        )}
        {family && (
          <Fact name="With subagents">
            {costOf(family)}
            <p class="quiet">{tokensOf(family.tokens)}</p>
          </Fact>
        )}
        <Fact name="Context">
          {row?.context_percent !== undefined && `${row.context_percent}% full`}
        </Fact>
        <Fact name="Id">
          <code>{session.id}</code>
        </Fact>
        <Fact name="Subagent of">{session.orphan && "A session that was never read"}</Fact>
        <Fact name="Forked from">
          {session.forked_from && (
            <Link href={sessionPath(session.forked_from)}>Earlier session</Link>
          )}
        </Fact>
        <Related name="Subagents" sessions={subagents} />
        <Related name="Forks" sessions={forks} />
      </dl>
      {session.source_missing && (
        <p class="quiet">
          The agent’s own transcript is gone. This is the copy that whowaits kept.
        </p>
      )}
      {session.clock_skew && (
        <p class="quiet">Some records were dated in the future, and show when they were read.</p>
      )}
      <Acts sessionId={session.id} row={row} />
    </>
  );
}

/** The figures of the export, in its words. */
function tokensOf({ input, output, cache_read, cache_write }: Tokens): string {
  const parts = [
    `${count(input)} in`,
    `${count(output)} out`,
    cache_read > 0 && `${count(cache_read)} cache read`,
    cache_write > 0 && `${count(cache_write)} cache write`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** What the live row knows, which needs no database. */
function AboutRow({ row }: { row: Live }) {
  return (
    <dl>
      <Fact name="Agent">{clientLabel(row.client)}</Fact>
      <Fact name="Project">{row.project !== row.directory && row.project}</Fact>
      <Fact name="Folder">{row.directory}</Fact>
      <Fact name="Branch">{row.branch}</Fact>
      <Fact name="Machine">{row.machine}</Fact>
      <TerminalFact row={row} />
    </dl>
  );
}

function TerminalFact({ row }: { row: Live }) {
  if (!row.terminal) return null;
  return (
    <Fact name="Terminal">
      <Terminal terminal={row.terminal} /> <GoToTerminal row={row} />
    </Fact>
  );
}

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  if (!children) return null;
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Related({ name, sessions }: { name: string; sessions: Session[] }) {
  if (sessions.length === 0) return null;
  return (
    <Fact name={name}>
      <ul>
        {sessions.map((other) => (
          <li key={other.id} class="clip">
            <Link
              href={sessionPath(other.id)}
              title={`Last active ${dateAndTime(other.last_seen)}`}
            >
              {titleOf(other)}
            </Link>
          </li>
        ))}
      </ul>
    </Fact>
  );
}

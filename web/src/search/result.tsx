import type { Hit } from "../api/types";
import { messagePath } from "../session/link";
import { Link } from "../shell/router";
import { dateAndTime, hourOrDate, titleOf } from "../text/format";
import { plain } from "../text/plain";
import { AgentName } from "../ui/agent-mark";
import { TextButton } from "../ui/controls";
import { Place } from "../ui/place";
import { Failure } from "../ui/states";
import { placeOf, type Search } from "./search";
import { toggleOthers, type Visit } from "./use-visit";

const KINDS: Record<Hit["kind"], string> = {
  title: "Title",
  prompt: "Prompt",
  reply: "Reply",
  tool_input: "Tool input",
  tool_output: "Tool output",
};

/** A session with one of its hits. Its other hits unfold below. */
export function Result({ hit, visit }: { hit: Hit; visit: Visit }) {
  const { session, session_id } = hit;
  const { query } = visit.search;
  const others = visit.unfolded.value[session_id];
  return (
    <li data-row={session_id}>
      <div class="row hit">
        <span class="name">
          <Link class="row-link clip" href={messagePath(session_id, hit.message_id, query.q)}>
            {titleOf(session)}
          </Link>
          {session.parent_id && <span class="tag">subagent</span>}
          {session.archived && <span class="tag">archived</span>}
        </span>
        <When at={hit.at ?? session.last_seen} />
        <p class="snippet">
          <Snippet hit={hit} />
        </p>
        <span class="origin note">
          <span>
            <AgentName client={session.client} />
          </span>
          <Place
            machine={session.machine}
            directory={session.directory}
            project={session.project}
            branch={session.branch}
          />
        </span>
        <TextButton aria-expanded={Boolean(others)} onClick={() => toggleOthers(visit, session_id)}>
          Other matches
        </TextButton>
      </div>
      {others && <Others search={others} shown={hit} />}
    </li>
  );
}

function Others({ search, shown }: { search: Search; shown: Hit }) {
  const { hits = [], next, requests, error } = search.progress.value;
  const others = hits.filter((hit) => placeOf(hit) !== placeOf(shown));
  const more = () => void search.more();
  return (
    <div class="other-hits">
      <ul>
        {others.map((hit) => (
          <li key={placeOf(hit)} class="row hit">
            <Link
              class="row-link snippet"
              href={messagePath(hit.session_id, hit.message_id, search.query.q)}
            >
              <Snippet hit={hit} />
            </Link>
            {hit.at && <When at={hit.at} />}
          </li>
        ))}
      </ul>
      {error !== undefined ? (
        <Failure doing="search this session" error={error} retry={more} />
      ) : next ? (
        <TextButton aria-busy={requests > 0} onClick={more}>
          {requests > 0 ? "Searching…" : "Later matches"}
        </TextButton>
      ) : (
        others.length === 0 && (
          <p class="note" role="status">
            {requests > 0 ? "Searching…" : "Nothing else in this session matches."}
          </p>
        )
      )}
    </div>
  );
}

/** Drops the backticks and bold marks of Markdown. A stretch of a snippet is too torn to parse. */
const unmarked = (text: string) =>
  plain(text)
    .replace(/`+/g, "")
    .replace(/(^|\s)\*\*(\S[^*]*)\*\*/g, "$1$2");

function Snippet({ hit }: { hit: Hit }) {
  const kind = KINDS[hit.kind];
  const context = hit.kind === "reply" ? unmarked : plain;
  return (
    <>
      <span class="tag">{hit.tool ? kind.replace("Tool", () => plain(hit.tool ?? "")) : kind}</span>{" "}
      <bdi class={hit.kind.startsWith("tool") ? "literal" : undefined}>
        {hit.parts.map(({ text, match }) => (match ? <mark>{plain(text)}</mark> : context(text)))}
      </bdi>
    </>
  );
}

function When({ at }: { at: number }) {
  return (
    <time class="note" dateTime={new Date(at * 1000).toISOString()} title={dateAndTime(at)}>
      {hourOrDate(at)}
    </time>
  );
}

import type { LiveView } from "../api/types";
import { lostAt } from "../live/clock";
import { live } from "../live/view";
import { count, moment } from "../text/format";
import { plain } from "../text/plain";

/** Says whatever makes the page less than the whole present truth. */
export function Banners() {
  const view = live.value;
  const lost = lostAt.value;
  return (
    <>
      {lost !== null && (
        <p class="wrap banner lost" role="alert">
          <strong class="problem">
            {view ? `Lost the daemon at ${moment(lost / 1000)}.` : "No daemon."}
          </strong>
          <span>
            {view && "This is what was known then. "}Trying again; is <code>whowaits serve</code>{" "}
            running?
          </span>
        </p>
      )}
      {view?.fleet?.outage && lost === null && (
        <p class="wrap banner lost" role="alert" title={view.fleet.outage}>
          <strong class="problem">No database.</strong>
          <span>This machine’s agents can still be seen and answered. History waits for it.</span>
        </p>
      )}
      {view?.fleet?.machines.map(
        ({ id, name, problem }) =>
          problem && (
            <p key={id} class="wrap banner">
              <strong>{plain(name)}</strong>
              <span>{plain(problem)}</span>
            </p>
          ),
      )}
      {view?.demo && (
        <p class="wrap banner">
          <strong>Demo.</strong>
          <span>These agents are simulated.</span>
        </p>
      )}
      {view && !view.index.complete && !view.fleet?.outage && lost === null && (
        <Indexing {...view.index} />
      )}
    </>
  );
}

/** New transcripts are read first, and then the sessions that are read again. */
function Indexing(index: LiveView["index"]) {
  const again = index.reindex_total !== undefined && index.done === index.total;
  const [done, total, noun] = again
    ? [index.reindex_done ?? 0, index.reindex_total ?? 0, "sessions"]
    : [index.done, index.total, "transcripts"];
  return (
    <p class="wrap banner">
      <strong>{again ? "Reading your history again." : "Reading your history."}</strong>
      {total > 0 && (
        <>
          <span>
            {count(done)} of {count(total)} {noun},{" "}
            {index.disk_full ? "waiting for room on the disk" : "newest first"}
          </span>
          <progress
            aria-label={again ? "Sessions read again" : "Transcripts read"}
            value={done}
            max={total}
          />
        </>
      )}
    </p>
  );
}

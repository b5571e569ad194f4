import "./now.css";
import "./narrow.css";
import "./split.css";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { showKeys } from "../keys/keyboard";
import { lostAt } from "../live/clock";
import { live, liveRows } from "../live/view";
import { prefetch, SessionPane, type View } from "../session/pane";
import { address, param } from "../shell/router";
import { useViewName } from "../shell/tab";
import { wide } from "../shell/wide";
import { classes, TextButton } from "../ui/controls";
import { Empty, Loading } from "../ui/states";
import { leftAt } from "./absence";
import { snoozing } from "./actions";
import { useListCommands } from "./commands";
import { restoreFilters } from "./filters";
import { FirstVisit } from "./first-visit";
import { Head } from "./head";
import { List } from "./list";
import { shownRows } from "./rows";
import { automatic, chosenId, confirmChoice, hrefOf } from "./selection";
import { SinceYouLeft } from "./since";
import { SnoozeDialog } from "./snooze";

/** The inbox: the list, and on a wide screen the chosen session beside it. */
export function NowPage() {
  useLayoutEffect(restoreFilters, [address.value]);
  useViewName("");
  useListCommands();
  if (!live.value) {
    if (lostAt.value === null) return <Loading what="your agents" />;
    return <Empty title="Waiting for the daemon">Your agents show here once it answers.</Empty>;
  }
  const empty = liveRows.value.length === 0;
  const split = wide.value && (!empty || chosenId.value !== undefined);
  return (
    <div class={classes("now", split && "split", lostAt.value !== null && "stale")}>
      <div class="inbox">
        <Head />
        {empty && !split ? <NoRows /> : <List />}
        {split && (
          <p class="inbox-foot">
            <TextButton onClick={showKeys}>
              <kbd>j</kbd> <kbd>k</kbd> next and previous · <kbd>?</kbd> all keys
            </TextButton>
          </p>
        )}
      </div>
      {split && <Pane id={chosenId.value} />}
      {snoozing.value && <SnoozeDialog row={snoozing.value} />}
    </div>
  );
}

function NoRows() {
  return (
    <>
      {leftAt.value !== null && <SinceYouLeft key={leftAt.value} left={leftAt.value} rows={[]} />}
      <FirstVisit />
    </>
  );
}

/** The view that the address names. */
export const chosenView = (): View =>
  (["changes", "screen"] as const).find((view) => view === param("view")) ?? "conversation";

function Pane({ id }: { id: string | undefined }) {
  // One of its neighbours is likely to be chosen next.
  useEffect(() => {
    const rows = shownRows.peek();
    const at = rows.findIndex((row) => row.id === id);
    for (const row of [rows[at + 1], rows[at - 1]]) if (row) prefetch(row.id);
  }, [id]);
  if (!id) return <p class="inbox-pane nothing-chosen quiet">Whoever waits next shows here.</p>;
  return (
    <section
      class="inbox-pane"
      aria-label="Chosen session"
      onClickCapture={confirmChoice}
      onFocusIn={confirmChoice}
      onWheel={confirmChoice}
    >
      <SessionPane
        id={id}
        view={chosenView()}
        hrefOf={(view) => hrefOf(id, view)}
        automatic={automatic.value}
      />
    </section>
  );
}

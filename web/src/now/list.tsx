import { useRef } from "preact/hooks";
import { SteadyButton } from "../answer/steady-button";
import { live, liveRows } from "../live/view";
import { useCanAct } from "../ui/can-act";
import { TextButton } from "../ui/controls";
import { Empty } from "../ui/states";
import { leftAt } from "./absence";
import { markAllSeen } from "./actions";
import { passesFilters, setFilters } from "./filters";
import { HooksAdvice } from "./first-visit";
import { LiveRow } from "./row";
import { grouped, listedRows, sections, snoozedOpen, snoozedRows } from "./rows";
import { isUnseen, type Row, waits } from "./sections";
import { chosenId } from "./selection";
import { SinceYouLeft } from "./since";
import { useMoveGuard } from "./use-move-guard";

/** The rows in their sections. On a wide screen it scrolls by itself. */
export function List() {
  const list = useRef<HTMLDivElement>(null);
  const guard = useMoveGuard(list);
  const canAct = useCanAct();
  const unseen = listedRows.value.filter(isUnseen);
  const offersAll = sections.value.find(({ rows }) => rows.some(isUnseen));
  return (
    <div class="inbox-list" ref={list} onClickCapture={guard}>
      <div>
        {leftAt.value !== null && (
          <SinceYouLeft key={leftAt.value} left={leftAt.value} rows={liveRows.value} />
        )}
        <FilteredOut />
        {listedRows.value.length === 0 && <Empty title="No agent is known to run there" />}
        {sections.value.map((section) => (
          <section key={section.name} aria-label={section.name}>
            <div class="section-head">
              <h2 class="clip">{section.name}</h2>
              <span class="count">{section.rows.filter((row) => !row.seen).length}</span>
              {canAct && unseen.length > 1 && section === offersAll && !grouped.value && (
                <SteadyButton text onClick={markAllSeen}>
                  Mark all seen
                </SteadyButton>
              )}
            </div>
            <Rows rows={section.rows} />
          </section>
        ))}
        <Snoozed />
        {!live.value?.demo && <HooksAdvice />}
      </div>
    </div>
  );
}

function Rows({ rows }: { rows: Row[] }) {
  return (
    <ul class="card rows">
      {rows.map((row) => (
        <LiveRow key={row.id} row={row} chosen={row.id === chosenId.value} />
      ))}
    </ul>
  );
}

function Snoozed() {
  const rows = snoozedRows.value;
  if (rows.length === 0) return null;
  const toggle = () => {
    snoozedOpen.value = !snoozedOpen.value;
  };
  return (
    <section aria-label="Snoozed">
      <div class="section-head">
        <h2>Snoozed</h2>
        <span class="count">{rows.length}</span>
        <TextButton aria-expanded={snoozedOpen.value} onClick={toggle}>
          {snoozedOpen.value ? "Fold" : "Show"}
        </TextButton>
      </div>
      {snoozedOpen.value && <Rows rows={rows} />}
    </section>
  );
}

/** A filter that was set on another day must not hide that somebody waits. */
function FilteredOut() {
  const hidden = liveRows.value.filter((row) => !passesFilters(row));
  if (hidden.length === 0) return null;
  const waiting = hidden.filter(waits).length;
  return (
    <p class="note filtered-out">
      {hidden.length} filtered out{waiting > 0 && <strong>, {waiting} waiting</strong>}
      <TextButton onClick={() => setFilters({ project: "", machine: "" })}>Show all</TextButton>
    </p>
  );
}

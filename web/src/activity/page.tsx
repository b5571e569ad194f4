import "./activity.css";
import { computed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { api } from "../api/client";
import { refusedWith } from "../api/error";
import { toDaemonTime } from "../live/clock";
import { liveRows } from "../live/view";
import { param } from "../shell/router";
import { useViewName } from "../shell/tab";
import { MachineFilter, onChosenMachine, Segments } from "../ui/filter";
import { Empty, Failure, Loading } from "../ui/states";
import { Chart } from "./chart";
import { Entries } from "./entries";
import { TimelineRecord } from "./record";
import { statusKey, useTimelineRefresh } from "./use-timeline-refresh";

const DAY = { value: "24h", seconds: 86_400 };
const PERIODS = [
  { value: "1h", seconds: 3600 },
  { value: "6h", seconds: 6 * 3600 },
  DAY,
  { value: "7d", seconds: 7 * 86_400 },
  { value: "90d", seconds: 90 * 86_400 },
];

const statuses = computed(() => liveRows.value.map(statusKey).join());

export function ActivityPage() {
  useViewName("Activity");
  const { value: period, seconds } = PERIODS.find(({ value }) => value === param("period")) ?? DAY;
  const machine = param("machine");
  const record = useMemo(() => {
    const since = () => Math.floor(toDaemonTime(Date.now()) - seconds);
    return new TimelineRecord(
      (before) => api.timeline({ limit: 500, since: since(), machine, before }),
      () => api.gaps({ since: since(), machine }),
    );
  }, [period, machine]);
  useTimelineRefresh(record, statuses.value);
  return (
    <>
      <div class="page-head">
        <h1>Activity</h1>
        <MachineFilter />
        <Segments
          name="Period"
          param="period"
          options={PERIODS}
          chosen={period}
          usual={DAY.value}
        />
      </div>
      <Body key={period} record={record} seconds={seconds} />
    </>
  );
}

function Body({ record, seconds }: { record: TimelineRecord; seconds: number }) {
  const loaded = record.loaded.value;
  const unwatched = record.unwatched.value;
  const error = record.error.value;
  if (refusedWith(error, "timeline_disabled")) {
    return <Empty title="The timeline is turned off">Changes of status are not recorded.</Empty>;
  }
  const quiet =
    loaded?.entries.length === 0 &&
    unwatched.gaps.length === 0 &&
    !liveRows.value.some((row) => row.connected && onChosenMachine(row));
  return (
    <>
      {error !== undefined && (
        <Failure doing="load the timeline" error={error} retry={record.refresh} />
      )}
      {!loaded && error === undefined && <Loading what="the timeline" />}
      {quiet && (
        <Empty title="Nothing happened in this period">
          Each change of status is recorded while whowaits runs.
        </Empty>
      )}
      {loaded && !quiet && (
        <>
          <Chart loaded={loaded} unwatched={unwatched} seconds={seconds} />
          <Entries loaded={loaded} unwatched={unwatched} loadOlder={() => record.loadOlder()} />
        </>
      )}
    </>
  );
}

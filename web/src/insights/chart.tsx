import { useState } from "preact/hooks";
import type { Stats } from "../api/types";
import { Table } from "./parts";
import { bars } from "./scale";
import { dateLabel, dayLabel } from "./words";

type Day = Stats["days"][number];

export interface Series<T> {
  name: string;
  /** The class that fills its bars. */
  fill: string;
  of: (item: T) => number;
}

interface Props {
  name: string;
  days: Day[];
  series: Series<Day>[];
  format: (value: number) => string;
  round: (value: number) => number;
  /** Words for the days of a bar in place of its one figure, or "" if they have nothing. */
  describe?: (days: Day[]) => string;
}

/** Stacked bars by day. Pointing or the arrow keys read one out, and a table has them all. */
export function DayChart({ name, days, series, format, round, describe }: Props) {
  const columns = bars(days).map((group) => {
    const values = series.map(({ of }) => group.reduce((sum, day) => sum + of(day), 0));
    const label = dayLabel(group[0]?.day ?? "", group.at(-1)?.day);
    const total = values.reduce((a, b) => a + b);
    const words = describe?.(group);
    const texts = describe ? [words || "none"] : values.map(format);
    return { label, values, texts, total, used: total > 0 || Boolean(words) };
  });
  const [picked, pick] = useState<number>();
  const last = columns.length - 1;
  const at = Math.min(picked ?? columns.findLastIndex(({ used }) => used), last);
  const shown = columns[at];
  if (!shown) return null;
  const top = round(Math.max(...columns.map(({ total }) => total)));
  const figures = series.map((s, i) => `${s.name} ${shown.texts[i]}`);
  const unit = columns.length < days.length ? "week" : "day";

  const step = (event: KeyboardEvent) => {
    const moves = { ArrowLeft: at - 1, ArrowDown: at - 1, ArrowRight: at + 1, ArrowUp: at + 1 };
    const to = new Map(Object.entries({ ...moves, Home: 0, End: last })).get(event.key);
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    pick(Math.max(0, Math.min(to, last)));
  };

  return (
    <div class="day-chart">
      <p class="day-readout">
        <strong>{shown.label}</strong>
        {series.map((s, i) => (
          <span key={s.name}>
            <i class={s.fill} />
            {figures[i]}
          </span>
        ))}
      </p>
      <div class="day-scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{value ? format(value).replace(/ 00[ms]$/, "") : "0"}</span>
        ))}
      </div>
      <div
        class="day-bars"
        role="slider"
        tabIndex={0}
        aria-label={`${name} by ${unit}`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={`${shown.label}: ${figures.join(", ")}`}
        onKeyDown={step}
      >
        {columns.map(({ label, values }, i) => (
          <div key={label} class={i === at ? "picked" : undefined} onPointerEnter={() => pick(i)}>
            {series.map(({ name, fill }, n) => {
              const height = `${(100 * (values[n] ?? 0)) / top}%`;
              return values[n] ? <i key={name} class={fill} style={{ height }} /> : null;
            })}
          </div>
        ))}
      </div>
      <p class="day-axis" aria-hidden="true">
        <span>{dateLabel(days[0]?.day ?? "")}</span>
        <span>by {unit}</span>
        <span>{dateLabel(days.at(-1)?.day ?? "")}</span>
      </p>
      <details>
        <summary>Show as a table</summary>
        <Table
          name={`${name} by ${unit}`}
          headings={[unit === "day" ? "Day" : "Week", ...series.map((s) => s.name)]}
          rows={columns
            .filter(({ used }) => used)
            .reverse()
            .map(({ label, texts }) => [label, ...texts])}
        />
      </details>
    </div>
  );
}

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { count } from "../text/format";
import { TextButton } from "../ui/controls";
import type { Series } from "./chart";
import { Table } from "./parts";

const FIRST_ROWS = 6;

interface Props<T> {
  name: string;
  heading: string;
  /** In the order to show them. */
  rows: T[];
  label: (row: T) => ComponentChildren;
  series: Omit<Series<T>, "name">[];
  columns: Record<string, (row: T) => string>;
}

/** A table whose rows each have a bar. It opens with the first few. */
export function Ranking<T>({ name, heading, rows, label, series, columns }: Props<T>) {
  const [all, showAll] = useState(false);
  const top = Math.max(1, ...rows.map((row) => series.reduce((sum, s) => sum + s.of(row), 0)));
  const cellsOf = (row: T) => [
    <>
      {label(row)}
      <span class="ranking-bar">
        {series.map(({ fill, of }) => {
          const width = `${(100 * of(row)) / top}%`;
          return of(row) ? <i key={fill} class={fill} style={{ width }} /> : null;
        })}
      </span>
    </>,
    ...Object.values(columns).map((cell) => cell(row)),
  ];
  const shown = all ? rows : rows.slice(0, FIRST_ROWS);

  return (
    <div class="ranking">
      <Table name={name} headings={[heading, ...Object.keys(columns)]} rows={shown.map(cellsOf)} />
      {rows.length > FIRST_ROWS && (
        <TextButton aria-expanded={all} onClick={() => showAll(!all)}>
          {all ? "Show fewer" : `Show all ${count(rows.length)}`}
        </TextButton>
      )}
    </div>
  );
}

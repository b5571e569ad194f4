/** A heading of History. Keys are stable, and a month's is YYYY-MM. */
interface TimeGroup {
  key: string;
  title: string;
}

const MONDAY = 1;

// Browsers offer this as a method, as a property or not at all.
interface WeekInfo {
  getWeekInfo?(): { firstDay: number };
  weekInfo?: { firstDay: number };
}

/** The day on which a locale's week starts, from 1 for Monday to 7 for Sunday. */
export function firstDayOfWeek(locale: string): number {
  const info = new Intl.Locale(locale) as WeekInfo;
  return (info.getWeekInfo?.() ?? info.weekInfo)?.firstDay ?? MONDAY;
}

/** Returns a function that names the group of a moment, in epoch seconds, in the local zone. */
export function timeGroups(now: Date, locale: string): (seconds: number) => TimeGroup {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const weekStart = day - ((now.getDay() - firstDayOfWeek(locale) + 7) % 7);

  // Calendar arithmetic finds each midnight, since a day may have 23 or 25 hours. The first
  // boundary at or before a moment wins, so days beat weeks and weeks beat months.
  const boundaries: [Date, TimeGroup][] = [
    [new Date(year, month, day), { key: "today", title: "Today" }],
    [new Date(year, month, day - 1), { key: "yesterday", title: "Yesterday" }],
    [new Date(year, month, weekStart), { key: "this-week", title: "This week" }],
    [new Date(year, month, weekStart - 7), { key: "last-week", title: "Last week" }],
    [new Date(year, month, 1), { key: "this-month", title: "This month" }],
    [new Date(year, month - 1, 1), { key: "last-month", title: "Last month" }],
  ];
  const calendar = "gregory";
  const monthAlone = new Intl.DateTimeFormat(locale, { calendar, month: "long" });
  const withYear = new Intl.DateTimeFormat(locale, { calendar, month: "long", year: "numeric" });

  return (seconds) => {
    const date = new Date(seconds * 1000);
    const recent = boundaries.find(([start]) => start <= date);
    if (recent) return recent[1];
    return {
      key: `${date.getFullYear()}-${String(date.getMonth() + 1).padStart(2, "0")}`,
      title: (date.getFullYear() === year ? monthAlone : withYear).format(date),
    };
  };
}

/** Splits rows, newest first, into their groups. No group is empty. */
export function groupRows<Row extends { last_seen: number }>(
  rows: Row[],
  groupOf: (seconds: number) => TimeGroup,
): (TimeGroup & { rows: Row[] })[] {
  const groups: (TimeGroup & { rows: Row[] })[] = [];
  for (const row of rows) {
    const group = groupOf(row.last_seen);
    const last = groups.at(-1);
    if (last?.key === group.key) last.rows.push(row);
    else groups.push({ ...group, rows: [row] });
  }
  return groups;
}

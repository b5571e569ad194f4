import { count, duration, locale, project } from "../text/format";
import { plain } from "../text/plain";

/** Writes a sum of time. It stays in hours, since agents work side by side: "76h 05m". */
export function hours(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (ms > 0 && ms < 1000) return "<1s";
  if (minutes < 60) return duration(ms / 1000);
  return `${count(Math.floor(minutes / 60))}h ${String(minutes % 60).padStart(2, "0")}m`;
}

/** Writes a share, and never rounds one to none or to all. */
export function percent(share: number): string {
  if (share > 0 && share < 0.01) return "<1%";
  if (share < 1 && share > 0.99) return ">99%";
  return `${Math.round(share * 100)}%`;
}

const dates = (options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(locale, { day: "numeric", month: "short", timeZone: "UTC", ...options });
const [withWeekday, withYear] = [dates({ weekday: "short" }), dates({ year: "numeric" })];

/** Names a day, or a run of days, given as 2026-03-01. */
export function dayLabel(first: string, last = first): string {
  if (first === last) return withWeekday.format(new Date(first));
  return withYear.formatRange(new Date(first), new Date(last));
}

export const dateLabel = (day: string) => withYear.format(new Date(day));

/** Names a project by its folder's name, or in full if another among all has that name too. */
export function projectNamer(all: string[]): (directory: string) => string {
  const uses = new Map<string, number>();
  for (const name of all.map(project)) uses.set(name, (uses.get(name) ?? 0) + 1);
  return (directory) => {
    const name = project(directory);
    return plain((uses.get(name) ?? 0) > 1 ? directory : name) || "Unknown project";
  };
}

export const modelName = (model: string) => plain(model) || "Unknown model";

/** Writes a day of the viewer's calendar as 2026-03-01. */
export function daysAgo(days: number): string {
  const now = new Date();
  const day = Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - days);
  return new Date(day).toISOString().slice(0, 10);
}

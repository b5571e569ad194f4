import type { Tokens } from "../api/types";

/** The viewer's locale. Some systems report a tag that Intl refuses, such as en-US@posix. */
export const locale = ((): string => {
  try {
    return new Intl.Locale(navigator.language).toString();
  } catch {
    return new Intl.DateTimeFormat().resolvedOptions().locale;
  }
})();

export const timeZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Writes a length of time in its two largest units: "50m 12s". It is never negative. */
export function duration(seconds: number): string {
  const s = Math.max(0, Math.floor(seconds));
  const [m, h, d] = [Math.floor(s / 60), Math.floor(s / 3600), Math.floor(s / 86_400)];
  const pad = (n: number) => String(n).padStart(2, "0");
  if (d > 0) return `${d}d ${h % 24}h`;
  if (h > 0) return `${h}h ${pad(m % 60)}m`;
  if (m > 0) return `${m}m ${pad(s % 60)}s`;
  return `${s}s`;
}

function dates(options: Intl.DateTimeFormatOptions): (seconds: number) => string {
  const format = new Intl.DateTimeFormat(locale, options);
  return (seconds) => format.format(seconds * 1000);
}

export const timeOfDay = dates({ timeStyle: "short" });
export const timeWithSeconds = dates({ timeStyle: "medium" });
export const shortDay = dates({ weekday: "short", day: "numeric", month: "short" });
export const dateAndTime = dates({ dateStyle: "medium", timeStyle: "short" });

const dateAlone = dates({ dateStyle: "medium" });

const isToday = (seconds: number) =>
  new Date(seconds * 1000).toDateString() === new Date().toDateString();

/** Gives the time alone for a moment of today, else its date too. */
export const moment = (seconds: number) => (isToday(seconds) ? timeOfDay : dateAndTime)(seconds);

/** Gives the time for a moment of today, else its date alone. */
export const hourOrDate = (seconds: number) => (isToday(seconds) ? timeOfDay : dateAlone)(seconds);

export const count = new Intl.NumberFormat(locale).format;

export const compact = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumFractionDigits: 1,
}).format;

export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export const allTokens = (t: Tokens) => t.input + t.output + t.cache_read + t.cache_write;

/** Names a project by the last part of its folder, on any system. */
export function project(directory: string | null): string {
  return directory?.split(/[\\/]/).findLast(Boolean) ?? directory ?? "";
}

export const titleOf = (session: { title: string }) => session.title || "Untitled session";

const usd = new Intl.NumberFormat("en", { style: "currency", currency: "USD" }).format;

/** Writes an amount to the cent. One that would round to nothing is not shown as free. */
export const dollars = (amount: number) =>
  amount > 0 && amount < 0.005 ? "under $0.01" : usd(amount);

import type { Digest, Ending } from "../api/types";
import { duration, plural } from "../text/format";

/** Counts who waits and whose turn ended: "2 need you, 1 failed". It is empty if there is nobody. */
export function tally({ waiting, finished, failed, vanished }: Digest): string {
  const parts: [number, string][] = [
    [waiting.length, waiting.length === 1 ? "needs you" : "need you"],
    [finished.length, "finished"],
    [failed.length, "failed"],
    [vanished.length, "vanished"],
  ];
  return parts
    .filter(([n]) => n > 0)
    .map((part) => part.join(" "))
    .join(", ");
}

/** Says how long agents waited on the user. A wait of unknown length is never passed off as 0s. */
export function waited({ seconds, waits, unknown, at_least }: Digest["waited"]): string {
  const unmeasured = `${plural(unknown, "wait")} of unknown length`;
  if (waits === unknown)
    return unknown > 0 ? `There ${unknown === 1 ? "was" : "were"} ${unmeasured}.` : "";
  const total = `Agents waited ${at_least ? "at least " : ""}${duration(seconds)} on you`;
  return unknown > 0 ? `${total}, leaving out ${unmeasured}.` : `${total}.`;
}

/** Tells how a session vanished and, if nobody watched, what was last seen of it. */
export function howItVanished({ unwatched, was, at_least = 0 }: Ending): string {
  if (!unwatched) return "Vanished in mid-turn";
  if (!was) return "Gone when watching resumed";
  const did = was === "blocked" ? "waited" : "worked";
  return `Gone when watching resumed; ${did} at least ${duration(at_least)}`;
}

import { signal } from "@preact/signals";

const query = globalThis.matchMedia?.("(width >= 960px)");

/** Whether the list and a session have room side by side. */
export const wide = signal(query?.matches ?? false);

query?.addEventListener("change", () => {
  wide.value = query.matches;
});

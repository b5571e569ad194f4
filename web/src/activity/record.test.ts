import { expect, test, vi } from "vitest";
import { entry } from "../api/fixtures";
import { TimelineRecord } from "./record";

/** A timeline of entries numbered from 1, in pages of two. */
function open(newest: number) {
  const timeline = { newest, reads: 0 };
  const record = new TimelineRecord(
    async (before) => {
      timeline.reads++;
      const top = before ? Number(before) - 1 : timeline.newest;
      const ids = [top, top - 1].filter((id) => id > 0);
      return {
        entries: ids.map((id) => entry(id, { to: "idle" })),
        next: top > 2 ? String(top - 1) : null,
      };
    },
    async () => ({ gaps: [], spans: [] }),
  );
  const shows = (ids: number[]) =>
    vi.waitFor(() => expect(record.loaded.value?.entries.map(({ id }) => id)).toEqual(ids));
  record.refresh();
  return { timeline, record, shows };
}

test("a refresh reads only until it meets the loaded entries", async () => {
  const { timeline, record, shows } = open(5);
  await shows([5, 4, 3, 2, 1]);
  Object.assign(timeline, { newest: 8, reads: 0 });
  record.refresh();
  await shows([8, 7, 6, 5, 4, 3, 2, 1]);
  expect(timeline.reads).toBe(2);
});

test("a long record is read in parts", async () => {
  const { record, shows } = open(10);
  await shows([10, 9, 8, 7, 6, 5, 4, 3]);
  record.loadOlder();
  await shows([10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
});

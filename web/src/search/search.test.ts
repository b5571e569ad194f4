import { expect, test } from "vitest";
import type { Hit } from "../api/types";
import type { Query } from "./api";
import { Search } from "./search";

const query = { q: "vat" } as Query;
const page = (next: string | null, ...ids: string[]) => ({
  results: ids.map((session_id) => ({ session_id }) as Hit),
  next,
});
const ids = (search: Search) => search.progress.value.hits?.map((hit) => hit.session_id);

test("it reads past empty pages, and lists a session once", async () => {
  const pages = [page("1"), page("2", "a"), page("3", "a"), page(null, "b")];
  const search = new Search(query, async (_, before) => pages[Number(before ?? 0)] ?? page(null));
  await search.restart();
  expect(ids(search)).toEqual(["a"]);
  await search.more();
  expect(ids(search)).toEqual(["a", "b"]);
  expect(search.progress.value.next).toBeUndefined();

  pages[1] = page("2", "c");
  await search.restart();
  expect(ids(search)).toEqual(["c", "a"]);
});

test("an answer that comes after a newer one is dropped", async () => {
  const answers: ((answer: ReturnType<typeof page>) => void)[] = [];
  const search = new Search(query, () => new Promise((resolve) => answers.push(resolve)));
  const reads = [search.restart(), search.restart()];
  answers[1]?.(page(null, "new"));
  answers[0]?.(page(null, "old"));
  await Promise.all(reads);
  expect(ids(search)).toEqual(["new"]);
});

test("a failure keeps the hits, and the place to go on from", async () => {
  const error = new Error("lost");
  const search = new Search(query, async (_, before) => {
    if (before) throw error;
    return page("1", "a");
  });
  await search.restart();
  await search.more();
  expect(search.progress.value).toMatchObject({ next: "1", requests: 0, error });
  expect(ids(search)).toEqual(["a"]);
});

import { expect, test } from "vitest";
import { matching } from "./match";

const items = [
  { name: "Rewrite the Café menu", about: "shop main" },
  { name: "Never stop retrying", about: "api" },
  { name: "Stop" },
];

test.each([
  ["", ["Rewrite the Café menu", "Never stop retrying", "Stop"]],
  [" SHOP  cafe ", ["Rewrite the Café menu"]],
  ["stop", ["Stop", "Never stop retrying"]],
  ["menu api", []],
  [".*", []],
])("%j finds %j", (query, names) => {
  expect(matching(items, query).map(({ name }) => name)).toEqual(names);
});

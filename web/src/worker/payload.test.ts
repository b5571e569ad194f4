import { expect, test } from "vitest";
import { ownPath, readPayload } from "./payload";

test.each([
  ["/sessions/a%2Fb", "/sessions/a%2Fb"],
  ["/sessions/a#ask=b%26c", "/sessions/a#ask=b%26c"],
  ["/sessions/a#ask", "/sessions/a#ask"],
  ["/sessions/a#pair=CODE", "/sessions/a"],
  ["https://desk.test/sessions/a", "/sessions/a"],
  ["https://other.test/sessions/a", "/"],
  ["//other.test/a", "/"],
  ["/\\other.test/a", "/"],
  ["/.//other.test/a", "/"],
  ["javascript:alert(1)", "/"],
  ["https://", "/"],
])("a tap on %s opens %s", (path, opened) => {
  expect(ownPath(path, "https://desk.test")).toBe(opened);
});

test.each(["", "not JSON", "null", "{}"])("the push %j still gives something to show", (text) => {
  expect(readPayload(text)).toMatchObject({ title: "whowaits", path: "/" });
});

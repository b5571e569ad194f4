import { expect, test } from "vitest";
import { liveRow } from "../api/fixtures";
import { attachCommand } from "./attach";

test.each([
  [{ kind: "tmux", target: "work:@1.%3" }, "tmux attach -t %3"],
  [{ kind: "tmux", target: "%3", socket: "/tmp/tmux-0/a" }, "tmux -S /tmp/tmux-0/a attach -t %3"],
  [{ kind: "tmux", target: "%3", socket: "/Al's $x" }, "tmux -S '/Al'\\''s $x' attach -t %3"],
  [{ kind: "tmux", target: "%3", socket: "/a\\" }, "tmux -S '/a'\\\\'' attach -t %3"],
  [{ kind: "tmux", target: "work" }, undefined],
  [{ kind: "herdr", target: "%3" }, undefined],
])("the pane %j is attached by %s", (terminal, command) => {
  expect(attachCommand(liveRow("a", { terminal }))).toBe(command);
});

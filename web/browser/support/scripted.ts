import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const program = here("../../node_modules/.cache/scripted");

/** Gives the flags that offer the scripted agent under a name. Its package lists its tags. */
export const scripted = (name: string, flags = "") => [
  "--define-agent",
  `${name}='${program}' ${flags}`,
];

/** Runs once before all tests. */
export default function build(): void {
  const args = ["build", "-o", program, "./internal/control/host/hosttest/cmd/scripted"];
  execFileSync("go", args, { cwd: here("../../.."), stdio: "inherit" });
}

import { project } from "../text/format";
import { plain } from "../text/plain";

/** Names a project by its last part, unless another shares that. */
export function shortNames(directories: string[]): (directory: string) => string {
  const uses = new Map<string, number>();
  for (const name of directories.map(project)) uses.set(name, (uses.get(name) ?? 0) + 1);
  return (directory) => plain(uses.get(project(directory)) === 1 ? project(directory) : directory);
}

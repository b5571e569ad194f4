import { missing } from "./prerequisites";

/** Runs once before all tests. */
export default function check(): void {
  const problem = missing();
  if (problem) throw new Error(problem);
}

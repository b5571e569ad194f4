import type { Schemas } from "../api/types";
import { hasFailed } from "./call-words";
import type { Step } from "./steps";

export type Todo = Schemas["Todo"];

/**
 * Gives the to-do list as each step leaves it. A list that is changed an item at a time is known
 * only from its first item on. Of several changes in a row, only the last has an entry that is not null.
 */
export function todoLists(steps: Step[]): Map<Step, Todo[] | null> {
  const lists = new Map<Step, Todo[] | null>();
  let items: Todo[] | undefined;
  steps.forEach((step, i) => {
    if (hasFailed(step) || step.message.kind !== "call") return;
    const { todos, todo } = step.message.action ?? {};
    if (todos) lists.set(step, todos);
    const id = todo?.id ?? step.results[0]?.action?.todo?.id;
    if (!todo || !id) return;
    if (todo.id) {
      items = items
        ?.map((item) => (item.id === id ? { ...item, ...todo } : item))
        .filter(({ status }) => status !== "deleted");
    } else if (id === "1" || items?.every(isOver)) {
      items = [{ ...todo, id }];
    } else {
      items = items && [...items, { ...todo, id }];
    }
    if (!items) return;
    const before = steps[i - 1];
    if (before?.message.action?.todo && lists.has(before)) lists.set(before, null);
    lists.set(step, items);
  });
  return lists;
}

const isOver = ({ status }: Todo) => status === "completed" || status === "cancelled";

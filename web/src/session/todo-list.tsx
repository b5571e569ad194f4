import { Marked } from "../text/marks";
import { plain } from "../text/plain";
import type { Todo } from "./todos";

const MARKS: Record<string, [mark: string, name: string]> = {
  completed: ["✓", "Done"],
  in_progress: ["→", "In progress"],
  cancelled: ["×", "Cancelled"],
};

const tally = (todos: Todo[]) => ({
  value: todos.filter(({ status }) => status === "completed").length,
  max: todos.filter(({ status }) => status !== "cancelled").length,
});

/** Says how far a list is: "1 of 3 done · Use it in the cart". */
export function progressWords(todos: Todo[]): string {
  const { value, max } = tally(todos);
  const doing = todos.find(({ status }) => status === "in_progress")?.text;
  return `${value} of ${max} done${doing ? ` · ${doing}` : ""}`;
}

export const Progress = ({ todos }: { todos: Todo[] }) => (
  <progress aria-hidden="true" {...tally(todos)} />
);

export function TodoList({ todos }: { todos: Todo[] }) {
  return (
    <ul class="todos">
      {todos.map(({ text = "", status = "" }, i) => {
        const [mark, name] = MARKS[status] ?? ["○", "To do"];
        return (
          <li key={i} data-status={status}>
            <span role="img" aria-label={name}>
              {mark}
            </span>
            <span>
              <Marked text={plain(text)} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}

import { useRef, useState } from "preact/hooks";

/** Runs a task after those before it, and reports whether it succeeded. */
type Enqueue = (doing: string, task: () => Promise<unknown>) => Promise<boolean>;

/** Unlike useAction it drops no press: a dialog's edits differ, and come in quick succession. */
export function useActionQueue(): { enqueue: Enqueue; failed?: { doing: string; error: unknown } } {
  const [failed, setFailed] = useState<{ doing: string; error: unknown }>();
  const last = useRef(Promise.resolve(true));
  const enqueue: Enqueue = (doing, task) => {
    last.current = last.current.then(async () => {
      try {
        await task();
        setFailed(undefined);
        return true;
      } catch (error) {
        setFailed({ doing, error });
        return false;
      }
    });
    return last.current;
  };
  return { enqueue, failed };
}

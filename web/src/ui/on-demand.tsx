import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useEffect } from "preact/hooks";
import { snapshots } from "../live/view";
import { Failure, Loading } from "./states";

/** Makes a component whose code is loaded when it is first shown. */
export function onDemand<P extends object>(
  load: () => Promise<FunctionComponent<P>>,
): FunctionComponent<P> {
  const state = signal<{ View?: FunctionComponent<P>; error?: unknown }>({});
  const start = async () => {
    state.value = await load().then(
      (View) => ({ View }),
      (error) => ({ error }),
    );
  };
  return (props) => {
    const { View, error } = state.value;
    useEffect(() => {
      if (!View) void start();
    }, [snapshots.value]);
    if (View) return <View {...props} />;
    if (error === undefined) return <Loading what="this view" />;
    // A browser may remember that a module failed to load, and a newer daemon has other ones.
    return <Failure doing="load this view" error={error} retry={() => location.reload()} />;
  };
}

import { computed } from "@preact/signals";
import type { Live } from "../api/types";
import { plain } from "../text/plain";
import { live } from "./view";

/** The machines that share the database. It is null when this one has its own. */
export const fleet = computed(() => live.value?.fleet ?? null);

export const machines = computed(() => fleet.value?.machines ?? []);

/** Tells whether a session's machine is worth naming. */
export const manyMachines = computed(() => machines.value.length > 1);

/** Says whose agents the view cannot know of: "gpu is unreachable". It is empty if there are none. */
export const outOfSight = computed(() => {
  if (fleet.value?.outage) return "other machines are out of sight";
  const [first, ...more] = machines.value.filter((machine) => !machine.reachable);
  if (!first) return "";
  if (more.length > 0) return `${more.length + 1} machines are unreachable`;
  return `${plain(first.name)} is unreachable`;
});

export const machineWith = (id: string) => machines.value.find((machine) => machine.id === id);

/** Tells whether a session belongs to the machine that serves this page. */
export const isLocal = ({ machine_id }: { machine_id: string }) =>
  !fleet.value || machineWith(machine_id)?.local === true;

/** Tells whether this machine's daemon runs the session's agent itself. */
export const isHosted = (row: Live | undefined) =>
  row?.source === "host" && row.connected && isLocal(row);

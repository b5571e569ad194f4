import { signal } from "@preact/signals";
import { api } from "../api/client";
import { backoff } from "../api/events";
import type { Device } from "../api/types";

const device = signal<Device | undefined>(undefined);

/** This device, or undefined until the daemon has said. The daemon enforces the role either way. */
export const useDevice = (): Device | undefined => device.value;

/** Takes in a device as the daemon just told of it, if it is this one. */
export function updateDevice(told: Device): void {
  if (told.current) device.value = told;
}

/** Learns who the present bearer is, and forgets it when the returned function is called. */
export function followDevice(): () => void {
  let following = true;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const read = async (failures: number) => {
    const found = await api.me().catch(() => undefined);
    if (!following) return;
    if (found) device.value = found;
    else timer = setTimeout(() => read(failures + 1), backoff(failures));
  };
  void read(0);
  return () => {
    following = false;
    clearTimeout(timer);
    device.value = undefined;
  };
}

import { signal } from "@preact/signals";
import { deviceName, isInstalled } from "../shell/device-name";
import { confirmed } from "../ui/dialog";
import { bearer, keepBearer } from "./bearer";
import { ApiError, explain, refusal, refusedWith } from "./error";
import type { Device } from "./types";

/** The latest attempt to trade a code for a bearer. */
export const attempt = signal<{ busy: boolean; problem?: string }>({ busy: false });

const LESSER_ROLE = {
  title: "Give up this browser’s role?",
  text: "This link allows less than this browser may do now. If you cancel, nothing changes, and the link still works on the device that it was meant for.",
  accept: "Take the lesser role",
  danger: true,
};

/** Trades a single-use code for a bearer. A refusal leaves the present bearer in place. */
export async function signIn(code: string, keepRole = true): Promise<void> {
  if (attempt.peek().busy) return;
  attempt.value = { busy: true };
  // The old bearer lets the daemon retire the device that this one replaces.
  const old = bearer.peek() ? { Authorization: `Bearer ${bearer.peek()}` } : undefined;
  try {
    const name = (old && (await nameOf(old))) ?? deviceName(navigator, isInstalled());
    const response = await fetch("/pair", {
      method: "POST",
      headers: { "Content-Type": "application/json", ...old },
      body: JSON.stringify({ code, device_name: name, keep_role: keepRole }),
    });
    if (!response.ok) throw await refusal(response);
    const device: { bearer: string } = await response.json();
    keepBearer(device.bearer);
    attempt.value = { busy: false };
  } catch (error) {
    if (refusedWith(error, 409)) {
      attempt.value = { busy: false };
      if (await confirmed(LESSER_ROLE)) await signIn(code, false);
      return;
    }
    const prefix = error instanceof ApiError ? "That code was refused: " : "";
    attempt.value = { busy: false, problem: prefix + explain(error) };
  }
}

/** Gives the name of the device that is being replaced, which the user may have chosen. */
async function nameOf(headers: HeadersInit): Promise<string | undefined> {
  const response = await fetch("/api/me", { headers, cache: "no-store" });
  const device: Device | undefined = response.ok ? await response.json() : undefined;
  return device?.id ? device.name : undefined;
}

/** Signs in from /#pair=CODE, now and whenever such a link is pasted into this tab. */
export function watchSignInLinks(): void {
  const follow = () => {
    const code = new URLSearchParams(location.hash.slice(1)).get("pair");
    if (!code) return;
    history.replaceState(null, "", location.pathname + location.search);
    void signIn(code);
  };
  addEventListener("hashchange", follow);
  follow();
}

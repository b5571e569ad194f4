import { api } from "../api/client";
import { isInstalled, systemName } from "../shell/device-name";
import { worker } from "../shell/worker";
import { recall, remember } from "../ui/storage";

const WANTED = "whowaits.push";

/** The browser's refusal to subscribe, as against the daemon's. */
export class PushError extends Error {}

/** Says why this browser cannot get Web Push, if it cannot. */
export function pushObstacle(): string | undefined {
  if (!isSecureContext) return "Browsers allow push only over HTTPS, and this page is plain HTTP.";
  const system = systemName(navigator);
  if ((system === "iPhone" || system === "iPad") && !isInstalled()) {
    return `An ${system} allows push only in the installed app. Press Share, then Add to Home Screen, and sign in there with a new code.`;
  }
  if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)) {
    return "This browser has no Web Push, or this is a private window.";
  }
  if (Notification.permission === "denied") {
    return "Notifications are blocked for this site. Allow them in the browser's or the system's settings.";
  }
  return undefined;
}

/** Asks for permission and subscribes. Call it straight from a press, as Safari demands. */
export async function turnPushOn(key: string): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new PushError("Permission to show notifications was not given.");
  }
  await subscribe(key);
  remember(WANTED, "on");
}

export async function turnPushOff(): Promise<void> {
  await api.unsubscribe();
  await forgetPush();
}

/** Ends the browser's side of the subscription. */
export async function forgetPush(): Promise<void> {
  remember(WANTED, null);
  // The daemon sends no more, so a subscription that outlives this does no harm.
  await (await worker)?.pushManager
    ?.getSubscription()
    .then((subscription) => subscription?.unsubscribe())
    .catch(() => {});
}

/**
 * Tells the daemon of this browser's subscription again, if push was turned on. Browsers replace
 * subscriptions, and signing in again makes a new device, which has none.
 */
export async function renewPush(): Promise<void> {
  if (!recall(WANTED) || pushObstacle() || Notification.permission !== "granted") return;
  await subscribe((await api.notifications()).vapid_public_key);
}

async function subscribe(key: string): Promise<void> {
  const manager = (await worker)?.pushManager;
  if (!manager) {
    throw new PushError("The browser refused our service worker. Does it trust the certificate?");
  }
  const options = { userVisibleOnly: true, applicationServerKey: key };
  const subscription = await manager
    .subscribe(options)
    .catch(async (error: Error) => {
      // A subscription made with another daemon's key is in the way.
      if (error.name !== "InvalidStateError") throw error;
      await (await manager.getSubscription())?.unsubscribe();
      return manager.subscribe(options);
    })
    .catch((error: Error) => {
      throw new PushError(`The browser could not subscribe: ${error.message}`);
    });
  await api.subscribe(subscription.toJSON());
}

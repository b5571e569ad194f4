declare const self: ServiceWorkerGlobalScope;

/** Shows a path of ours in a window that is open already, or else in a new one. */
export async function open(path: string): Promise<void> {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const [page] = path.split("#");
  const chosen = windows.find(({ url }) => new URL(url).pathname === page) ?? windows[0];
  if (!chosen) {
    await self.clients.openWindow(path);
    return;
  }
  // The page goes there itself, which keeps its stream and what was typed.
  chosen.postMessage({ open: path });
  await chosen.focus();
}

import type { Pairing, Role } from "../api/types";
import { now } from "../live/clock";
import { duration } from "../text/format";
import { ROLES } from "./names";
import { QrCode } from "./qr";

/** Shows a pairing code as a QR code, a link and text to type, for as long as it is good. */
export function Code({ pairing, role }: { pairing: Pairing; role: Role }) {
  const left = pairing.expires_at - now.value;
  if (left <= 0) {
    return (
      <p class="setting" role="status">
        The code has expired. Make a new one.
      </p>
    );
  }
  return (
    <div class="wrap pairing">
      {pairing.link && <QrCode rows={pairing.qr} />}
      <div>
        {pairing.link ? (
          <>
            <p>Scan this with the phone's camera, or open the link there:</p>
            <code class="whole">{pairing.link}</code>
            <p>An app that is already on the Home Screen takes the code typed in:</p>
          </>
        ) : (
          <>
            <p class="stack caution">{pairing.notice}</p>
            <p>A browser that already reaches this daemon takes the code typed in:</p>
          </>
        )}
        <output class="whole" aria-label="Code to type">
          {pairing.code.replace(/.{4}(?=.)/g, "$& ")}
        </output>
        <p class="note">
          Pairs one {ROLES[role].toLowerCase()} device. Expires in <time>{duration(left)}</time>.
        </p>
      </div>
    </div>
  );
}

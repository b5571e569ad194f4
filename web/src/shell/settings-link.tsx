import { address, Link } from "./router";

export function SettingsLink() {
  return (
    <Link
      href="/settings"
      class="to-settings"
      title="Settings"
      current={address.value.pathname === "/settings"}
    >
      <svg viewBox="0 0 18 18" aria-hidden="true">
        <path d="M2 5h14M2 13h14" />
        <circle cx="6.5" cy="5" r="2.3" />
        <circle cx="11.5" cy="13" r="2.3" />
      </svg>
      <span class="unseen">Settings</span>
    </Link>
  );
}

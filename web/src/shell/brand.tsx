import "./brand.css";

export function Brand() {
  return (
    <span class="brand">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <circle cx="16" cy="16" r="15" />
        <path d="M12.5 11v10m7-10v10" />
      </svg>
      <span>whowaits</span>
    </span>
  );
}

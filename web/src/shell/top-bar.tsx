import { useLayoutEffect, useRef } from "preact/hooks";
import { SearchBox } from "../search/box";
import { Banners } from "./banners";
import { Brand } from "./brand";
import { address, Link } from "./router";
import { SettingsLink } from "./settings-link";
import { needingYou } from "./tab";
import { Usage } from "./usage";

const VIEWS = {
  "/": "Now",
  "/activity": "Activity",
  "/history": "History",
  "/insights": "Insights",
};
const SETUP = { "/settings": "Settings", "/sources": "Sources" };

export function TopBar() {
  const path = address.value.pathname;
  const bar = useHeightVariable();
  return (
    <header class={path.startsWith("/sessions/") ? "top over-session" : "top"} ref={bar}>
      <div class="column">
        <Brand />
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([href, name]) => (
            <Link key={href} href={href} current={href === path}>
              {name}
              {href === "/" && needingYou.value > 0 && <span class="badge">{needingYou}</span>}
            </Link>
          ))}
        </nav>
        <Usage />
        <SearchBox />
        <Link href="/sources" class="to-sources" current={path === "/sources"}>
          Sources
        </Link>
        <SettingsLink />
      </div>
      {/* A narrow bar has no room for Sources, which is then reached through Settings. */}
      {path in SETUP && (
        <div class="setup">
          {Object.entries(SETUP).map(([href, name]) => (
            <Link key={href} href={href} current={href === path}>
              {name}
            </Link>
          ))}
        </div>
      )}
      <Banners />
    </header>
  );
}

/** Tells the styles how high the bar is with its banners, so that what sticks below it is not covered. */
function useHeightVariable() {
  const bar = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const element = bar.current;
    if (!element) return;
    const observer = new ResizeObserver(() =>
      document.documentElement.style.setProperty("--top-bar-height", `${element.offsetHeight}px`),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return bar;
}

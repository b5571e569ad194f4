import "./top-bar.css";
import { useLayoutEffect, useRef } from "preact/hooks";
import { SearchBox } from "../search/box";
import { useCanAct } from "../ui/can-act";
import { Banners } from "./banners";
import { Brand } from "./brand";
import { address, Link, param } from "./router";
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
const WITH_USAGE = ["/", "/insights"];

export function TopBar() {
  const path = address.value.pathname;
  const withUsage = WITH_USAGE.includes(path) && !param("session");
  const bar = useHeightVariable();
  const canAct = useCanAct();
  return (
    <header class={withUsage ? "top with-usage" : "top"} ref={bar}>
      <div class="bar">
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
        {canAct && <NewLink />}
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

function NewLink() {
  return (
    <Link href="/new" class="button to-new">
      <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
        <path d="M8 2.5v11M2.5 8h11" />
      </svg>
      <span>
        New<span class="unseen"> session</span>
      </span>
    </Link>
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

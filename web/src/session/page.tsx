import { useLayoutEffect } from "preact/hooks";
import { SessionPane } from "./pane";
import { type View, viewPath } from "./view";

/** Below this height, as above a phone's keyboard, the page keeps only what is needed to write. */
const CRAMPED_PX = 460;

/** A session as a page of its own, which fills the window under the top bar. */
export function SessionPage({ id, view = "conversation" }: { id: string; view?: View }) {
  useVisibleArea();
  return (
    <div class="session-page">
      <SessionPane id={id} view={view} hrefOf={(view) => viewPath(id, view)} alone />
    </div>
  );
}

/** Tells the styles what the on-screen keyboard leaves of the window. On iOS, dvh does not. */
function useVisibleArea(): void {
  useLayoutEffect(() => {
    const area = visualViewport;
    if (!area) return;
    const { style, classList } = document.body;
    const measure = () => {
      // A pinch shrinks the area too, and the page must then stay as it is.
      if (area.scale > 1.01) return;
      style.setProperty("--visible-top", `${area.offsetTop}px`);
      style.setProperty("--visible-height", `${area.height}px`);
      classList.toggle("cramped", area.height < CRAMPED_PX);
    };
    measure();
    area.addEventListener("resize", measure);
    area.addEventListener("scroll", measure);
    return () => {
      area.removeEventListener("resize", measure);
      area.removeEventListener("scroll", measure);
      classList.remove("cramped");
    };
  }, []);
}

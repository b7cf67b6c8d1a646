import { options } from "preact";

// What was just pressed stays under the finger, whatever it opens.
const pressLastsMs = 1000;
let pressed: { target: EventTarget | null; at: number } | undefined;

function beingTypedIn(): Element | undefined {
  const field = document.querySelector("textarea:focus, input:focus");
  const top = field?.getBoundingClientRect().top ?? -1;
  return field && top >= 0 && top < innerHeight ? field : undefined;
}

/** The smallest thing near the middle of the screen, which is where people read. */
function beingRead(): Element | undefined {
  const { left = 0, width = 0 } = document.querySelector("main")?.getBoundingClientRect() ?? {};
  const recent = pressed && performance.now() - pressed.at < pressLastsMs ? pressed.target : undefined;
  const held = recent instanceof Element && recent.isConnected ? recent : beingTypedIn();
  const candidates = held
    ? [held]
    : [0.5, 0.45, 0.55].flatMap((part) => document.elementFromPoint(left + width / 3, innerHeight * part) ?? []);
  return candidates
    .filter((element) => element.closest("main") && !element.closest("dialog"))
    .sort((a, b) => a.clientHeight - b.clientHeight)[0];
}

/** Keeps the reader's place through every update. Safari keeps none, and other browsers only that of the top of the screen. */
export function holdThePlace(): void {
  // The browser's own attempt would come after this one, and undo it.
  document.documentElement.style.overflowAnchor = "none";
  addEventListener("click", ({ target }) => (pressed = { target, at: performance.now() }), { capture: true });
  options.debounceRendering = (update) =>
    queueMicrotask(() => {
      const anchor = scrollY > 0 ? beingRead() : undefined;
      const [top = 0, scrolled] = [anchor?.getBoundingClientRect().top, scrollY];
      update();
      if (!anchor?.isConnected) return;
      const moved = anchor.getBoundingClientRect().top - top;
      // An update that only scrolls has moved nothing within the page.
      if (Math.abs(moved + scrollY - scrolled) >= 1) scrollBy(0, moved);
    });
}

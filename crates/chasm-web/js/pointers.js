// The mouse and fingers.

/** In the order of their bits in `buttons`. */
const BUTTONS = ["left", "right", "middle"];
/** How many pixels, lines and pages make a notch of the wheel. */
const NOTCH = [100, 3, 1];

/**
 * @param {HTMLElement} area Includes the bars around the game.
 * @param {(event: PointerEvent) => string} place Gives the x and y in the game's window.
 * @param {(event: string) => void} report
 */
export function watchPointers(area, place, report) {
  /** The browser's id for each of the game's. @type {(number | undefined)[]} */
  const fingers = [];
  let held = 0;

  /** @param {PointerEvent} event */
  function mouse(event) {
    if (event.type !== "pointercancel") report(`mouse ${place(event)}`);
    // A second button comes as a move.
    BUTTONS.forEach((name, bit) => {
      if ((held ^ event.buttons) & (1 << bit)) report(`mouse_${event.buttons & (1 << bit) ? "down" : "up"} ${name}`);
    });
    held = event.buttons;
  }

  /** @param {PointerEvent} event */
  function touch(event) {
    if (event.type === "pointerdown") fingers[[...fingers, undefined].indexOf(undefined)] = event.pointerId;
    const finger = fingers.indexOf(event.pointerId);
    if (finger < 0) return;
    if (event.type === "pointerdown" || event.type === "pointermove") return report(`touch ${finger} ${place(event)}`);
    fingers[finger] = undefined;
    report(`touch_end ${finger}`);
  }

  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
    area.addEventListener(type, (event) => (event.pointerType === "touch" ? touch : mouse)(event));
  }
  // A drag goes on outside the page.
  area.addEventListener("pointerdown", (event) => event.isTrusted && area.setPointerCapture(event.pointerId));
  area.addEventListener("wheel", (event) => {
    event.preventDefault();
    report(`wheel ${-event.deltaY / NOTCH[event.deltaMode]}`);
  }, { passive: false });
  // These would open a menu, or move the focus.
  for (const type of ["contextmenu", "mousedown"]) area.addEventListener(type, (event) => event.preventDefault());
}

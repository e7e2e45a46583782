// Gamepads, which a browser reports only when it is asked.

/** The game's number for each button of the standard layout. */
const GAMEPAD_BUTTONS = [7, 6, 8, 5, 9, 11, 10, 12, 13, 15, 16, 17, 1, 3, 4, 2, 14];
const TRIGGERS = [6, 7];
const STICK_AXES = [0, 1, 2, 3];
const DEAD_ZONE = 0.1;
const MOST_GAMEPADS = 4;

/** @returns {() => string[]} The events since the previous call. */
export function watchGamepads() {
  /** For each of the game's numbers, the browser's, and the latest event of each control.
   * @type {({ index: number, state: string[] } | undefined)[]} */
  const pads = Array(MOST_GAMEPADS).fill(undefined);
  return () => {
    const [events, present] = [/** @type {string[]} */ ([]), connected()];
    pads.forEach((known, pad) => {
      if (!known || present.some(({ index }) => index === known.index)) return;
      pads[pad] = undefined;
      events.push(`gamepad_disconnect ${pad}`);
    });
    for (const gamepad of present) {
      let pad = pads.findIndex((known) => known?.index === gamepad.index);
      if (pad < 0) pad = pads.indexOf(undefined);
      if (pad < 0) continue;
      const state = stateOf(gamepad, pad);
      events.push(...state.filter((event, control) => event !== pads[pad]?.state[control]));
      pads[pad] = { index: gamepad.index, state };
    }
    return events;
  };
}

function connected() {
  try {
    return navigator.getGamepads().flatMap((gamepad) => (gamepad?.connected ? [gamepad] : []));
  } catch {
    // The page around a frame can forbid them.
    return [];
  }
}

/** @type {(gamepad: Gamepad, pad: number) => string[]} */
function stateOf({ buttons, axes }, pad) {
  const stick = (/** @type {number} */ axis) => (Math.abs(axes[axis]) >= DEAD_ZONE ? axes[axis] : 0);
  return [
    ...GAMEPAD_BUTTONS.map((number, button) => `gamepad_${buttons[button]?.pressed ? "down" : "up"} ${pad} ${number}`),
    ...[...STICK_AXES.map(stick), ...TRIGGERS.map((button) => 2 * (buttons[button]?.value ?? 0) - 1)].map(
      (value, axis) => `gamepad_axis ${pad} ${axis} ${value}`,
    ),
  ];
}

// A game's window on the page, and its frames. `chasm-window/src/browser/page.rs` is the other side of the imports.

import { watchGamepads } from "./gamepads.js";
import { glImports } from "./gl.js";
import { watchKeyboard } from "./keyboard.js";
import { failure } from "./player.js";
import { watchPointers } from "./pointers.js";
import { Sound } from "./sound.js";

/** In the order of raylib's numbers. */
const CURSORS = [
  "default", "default", "text", "crosshair", "pointer", "ew-resize", "ns-resize", "nwse-resize", "nesw-resize", "move",
  "not-allowed",
];
/** In milliseconds. A frame that is nearly due does not wait for the display's next. */
const EARLINESS = 2;

export class Screen {
  #area = /** @type {HTMLElement} */ (document.getElementById("game"));
  #canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  #field = /** @type {HTMLTextAreaElement} */ (document.querySelector("textarea"));
  #typeButton = /** @type {HTMLElement} */ (document.getElementById("type"));
  #sound = new Sound();
  /** @type {WebGL2RenderingContext | null} */
  #gl = null;
  /** @type {string[]} */
  #events = [];
  /** As the script sees it. */
  #window = { width: 1, height: 1, scale: 1 };
  #wishes = { fps: 60, cursor: 0, isFullscreen: false, readsText: false };
  /** When the latest frame began, and should have. Nothing before the first, or after a pause.
   * @type {{ began: number, due: number } | undefined} */
  #latest;
  /** @type {string | undefined} */
  #clipboard;
  #listening = new AbortController();
  #player;
  #onEnd;
  #bindings;

  /**
   * @param {import("./player.js").Player} player
   * @param {() => void} onEnd
   */
  constructor(player, onEnd) {
    this.#player = player;
    this.#onEnd = onEnd;
    this.#bindings = glImports(() => /** @type {WebGL2RenderingContext} */ (this.#gl), player);
  }

  get isOpen() {
    return this.#gl !== null;
  }

  /** The last frame stays on show. */
  close() {
    this.#listening.abort();
    this.#area.style.cursor = "";
    this.#typeButton.hidden = true;
  }

  imports() {
    const [player, canvas, gamepads, nothing] = [this.#player, this.#canvas, watchGamepads(), () => {}];
    /** @type {Record<string, (...numbers: number[]) => unknown>} */
    const page = {
      open_screen: player.fallible(() => this.#open()),
      page_width: () => this.#area.clientWidth,
      page_height: () => this.#area.clientHeight,
      pixel_ratio: () => devicePixelRatio,
      place_canvas: (...sizes) => this.#place(sizes),
      set_title: (title) => (document.title = player.text(title)),
      set_wishes: (fps, cursor, isFullscreen, readsText) =>
        this.#obey({ fps, cursor, isFullscreen: Boolean(isFullscreen), readsText: Boolean(readsText) }),
      take_events: () => player.answer(this.#events.splice(0).join("\n")),
      take_gamepad_events: () => player.answer(gamepads().join("\n")),
      take_clipboard: () => (player.answer(this.#clipboard ?? ""), this.#clipboard !== undefined),
      set_clipboard: (text) => {
        this.#clipboard = player.text(text);
        navigator.clipboard?.writeText(this.#clipboard).catch((error) => console.warn(`chasm: cannot copy: ${error}`));
      },
    };
    const miniquad = {
      init_webgl: nothing, setup_canvas_size: nothing, run_animation_loop: nothing,
      canvas_width: () => canvas.width, canvas_height: () => canvas.height, dpi_scale: () => 1,
    };
    return { page, env: { ...miniquad, ...this.#bindings.functions } };
  }

  #open() {
    const [area, player] = [this.#area, this.#player];
    this.#gl = this.#canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    if (!this.#gl) throw failure("", "this game needs WebGL2, which the browser lacks or has turned off");
    area.hidden = false;
    const report = (/** @type {string} */ event) => void (player.status === undefined && this.#events.push(event));
    watchKeyboard(this.#field, report, this.#listening.signal);
    watchPointers(area, (event) => this.#placeOf(event), report);
    this.#watchPage(report);
    this.#canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.#canvas.addEventListener("webglcontextrestored", () => {
      this.#bindings.forget();
      player.call("chasm_renew_painter");
    });
    this.#focus();
    requestAnimationFrame(this.#turn);
  }

  /** @param {(event: string) => void} report */
  #watchPage(report) {
    addEventListener("focus", () => report("focus on"));
    addEventListener("blur", () => report("focus off"));
    addEventListener("paste", (event) => (this.#clipboard = event.clipboardData?.getData("text")));
    this.#area.addEventListener("pointerdown", () => this.#focus());
    for (const gesture of ["keydown", "mousedown", "pointerup"]) {
      addEventListener(gesture, () => {
        this.#sound.allow();
        this.#matchFullscreen();
      });
    }
    this.#typeButton.addEventListener("click", () => {
      this.#field.blur();
      this.#field.inputMode = "text";
      this.#field.focus();
    });
    document.addEventListener("fullscreenchange", () => {
      this.#wishes.isFullscreen = document.fullscreenElement !== null;
      report(`fullscreen ${this.#wishes.isFullscreen ? "on" : "off"}`);
    });
    document.addEventListener("visibilitychange", () => {
      this.#latest = undefined;
      this.#sound.setPaused(document.hidden);
    });
    // Leaving closes the window, so that `on_unload` can save. A page that comes back from the history starts again.
    addEventListener("pagehide", () => {
      report("quit");
      this.#player.call("chasm_frame", 0);
    });
    addEventListener("pageshow", (event) => event.persisted && location.reload());
  }

  /** @param {number} now */
  #turn = (now) => {
    const [period, latest] = [this.#wishes.fps ? 1000 / (this.#wishes.fps >>> 0) : 0, this.#latest];
    if (document.hidden || this.#gl?.isContextLost()) {
      this.#latest = undefined;
    } else {
      if (!latest || now > latest.due + period - EARLINESS) {
        // Lateness does not add up, and a stall is not made up for.
        this.#latest = { began: now, due: latest && now < latest.due + 2 * period ? latest.due + period : now };
        this.#player.call("chasm_frame", latest ? (now - latest.began) / 1000 : period / 1000 || 1 / 60);
      }
      this.#sound.refill(this.#player);
    }
    if (this.#player.status === undefined) requestAnimationFrame(this.#turn);
    else this.#onEnd();
  };

  /** @param {number[]} sizes */
  #place([realWidth, realHeight, width, height, scale]) {
    const [canvas, old] = [this.#canvas, this.#window];
    if (canvas.width !== realWidth || canvas.height !== realHeight) Object.assign(canvas, { width: realWidth, height: realHeight });
    if (old.width === width && old.height === height && old.scale === scale) return;
    this.#window = { width, height, scale };
    Object.assign(canvas.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }

  /** @param {PointerEvent} event */
  #placeOf({ clientX, clientY }) {
    const [{ left, top }, { scale }] = [this.#canvas.getBoundingClientRect(), this.#window];
    return `${Math.floor((clientX - left) / scale)} ${Math.floor((clientY - top) / scale)}`;
  }

  /** @param {{ fps: number, cursor: number, isFullscreen: boolean, readsText: boolean }} wishes */
  #obey(wishes) {
    const old = this.#wishes;
    this.#wishes = wishes;
    if (wishes.cursor !== old.cursor) this.#area.style.cursor = wishes.cursor < 0 ? "none" : (CURSORS[wishes.cursor] ?? "");
    if (wishes.isFullscreen !== old.isFullscreen) this.#matchFullscreen();
    if (wishes.readsText !== old.readsText) {
      this.#typeButton.hidden = !wishes.readsText;
      this.#field.inputMode = "none";
      if (document.hasFocus()) this.#focus();
    }
  }

  /** An input method would take a game's keys, so the field has the focus only while text is wanted. */
  #focus() {
    (this.#wishes.readsText ? this.#field : this.#canvas).focus({ preventScroll: true });
  }

  /** A browser may refuse until the player does something. */
  #matchFullscreen() {
    if (this.#wishes.isFullscreen === Boolean(document.fullscreenElement)) return;
    const change = this.#wishes.isFullscreen ? document.documentElement.requestFullscreen?.() : document.exitFullscreen();
    change?.catch((error) => console.warn(`chasm: no full screen for now: ${error}`));
  }
}

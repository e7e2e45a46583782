// Keys by their place, and text by the player's layout.

/** Where the game's name for a key is not the browser's in snake case. @type {Record<string, string>} */
const NAMES = {
  Quote: "apostrophe", Backquote: "grave", ContextMenu: "kb_menu", BracketLeft: "left_bracket",
  BracketRight: "right_bracket", MetaLeft: "left_super", MetaRight: "right_super",
};

/** @param {string} code */
function keyName(code) {
  const words = code.replace(/^(Key|Digit|Arrow)/, "").replace(/^Numpad/, "Kp_").replace(/^(\w+)(Left|Right)$/, "$2$1");
  return NAMES[code] ?? words.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
}

/**
 * @param {HTMLTextAreaElement} field Has the focus while the game reads text, so that the system composes it.
 * @param {(event: string) => void} report
 * @param {AbortSignal} signal Gives the keys back to the browser.
 */
export function watchKeyboard(field, report, signal) {
  const held = new Set();
  /** @param {string | null} text */
  const type = (text) => text && report(`text ${JSON.stringify(text.replace(/\p{Cc}/gu, ""))}`);
  /** @type {(code: string, label: string) => void} */
  const name = (code, label) => {
    // The game knows the keys that type no character, and some capitals are two letters.
    if (/^(Space|Numpad|Intl)/.test(code) || [...label].length !== 1) return;
    const capital = label.toUpperCase();
    report(`key_name ${keyName(code)} ${JSON.stringify(capital.length === label.length ? capital : label)}`);
  };
  // Only some browsers tell the whole layout, and not in a frame. The others show it a key at a time.
  const { keyboard } = /** @type {{ keyboard?: { getLayoutMap(): Promise<Map<string, string>> } }} */ (navigator);
  keyboard?.getLayoutMap().then((layout) => layout.forEach((label, code) => name(code, label)), () => {});

  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    report(`down ${keyName(event.code)}`);
    held.add(event.code);
    // Windows reports AltGr as Ctrl with Alt.
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const isCharacter = [...event.key].length === 1;
    if (!event.shiftKey && !event.altKey && !event.getModifierState("AltGraph")) name(event.code, event.key);
    // The browser keeps its shortcuts for reloading, full screen, its tools, tabs, zoom and pasting.
    if (/^F(5|11|12)$/.test(event.code) || (isShortcut && /^([-+=\dlrv]|Tab|Page.*)$/i.test(event.key))) return;
    if (event.target === field && !isShortcut && (isCharacter || /^(Dead|Process|Unidentified)$/.test(event.key))) return;
    event.preventDefault();
    if (isCharacter && !isShortcut) type(event.key);
  }, { signal });
  addEventListener("keyup", (event) => {
    // macOS says nothing of the keys that come up while Command is down.
    for (const code of event.key === "Meta" ? [...held] : [event.code]) {
      held.delete(code);
      report(`up ${keyName(code)}`);
    }
  });

  // A phone's keyboard presses no keys, and erases only if there is something to erase.
  const reset = () => void (field.value = " ");
  reset();
  field.addEventListener("input", (event) => {
    const { inputType, data, isComposing } = /** @type {InputEvent} */ (event);
    if (isComposing) return;
    const key = { deleteContentBackward: "backspace", insertLineBreak: "enter" }[inputType];
    if (key) ["down", "up"].forEach((way) => report(`${way} ${key}`));
    else if (inputType === "insertText") type(data);
    reset();
  });
  field.addEventListener("compositionend", ({ data }) => {
    type(data);
    reset();
  });
}

// Downloads the player and the game, runs them, and shows what they have to say.

import { Player, compilePlayer, encoder } from "./player.js";
import { Screen } from "./screen.js";
import { storage } from "./storage.js";

/** In characters: the most of a script's output that the page keeps. */
const MOST_SHOWN = 1 << 20;
const GAME = "/game.data";
/** A player could not get at these in storage, where they would take the room of the saves. */
const FAULT_FILE = /^\/data\/.*\/fault-(report|recording)\.txt$/;

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const progress = /** @type {HTMLProgressElement} */ (element("progress"));
const { id = "", playerFile = "", gameFile = "" } = document.body.dataset;

/** Everything that has been written, and what of it was to standard error. */
const written = { all: "", errors: "" };
const streams = [console.log, console.error].map((log) => ({ log, decoder: new TextDecoder(), unfinished: "" }));
let unread = new Uint8Array();

/** @type {(number: number, bytes: Uint8Array) => void} */
function write(number, bytes) {
  const stream = streams[number - 1];
  const text = stream.decoder.decode(bytes, { stream: true });
  const [first, ...others] = text.split("\n");
  const lines = [stream.unfinished + first, ...others];
  stream.unfinished = lines.pop() ?? "";
  lines.forEach((line) => stream.log(line));
  for (const kind of /** @type {("all" | "errors")[]} */ (number === 2 ? ["all", "errors"] : ["all"])) {
    written[kind] += text;
    if (written[kind].length > 2 * MOST_SHOWN) written[kind] = written[kind].slice(-MOST_SHOWN);
  }
}

/** A page is not painted while a script runs, so the question repeats the latest output. @param {Uint8Array} into */
function read(into) {
  if (unread.length === 0) {
    const line = prompt(written.all.slice(-500));
    if (line !== null) unread = encoder.encode(`${line}\n`);
  }
  const piece = unread.subarray(0, into.length);
  into.set(piece);
  unread = unread.subarray(piece.length);
  return piece.length;
}

/** @param {string | undefined} cause */
function reportStorage(cause) {
  const sentence = cause ? `Your progress will be lost when you leave this page: ${cause}.` : "";
  if (sentence && sentence !== element("notice").textContent) console.error(`chasm: ${sentence}`);
  element("notice").textContent = sentence;
}

/** @param {string} text */
function show(text) {
  element("output").textContent = text;
  element("output").hidden = false;
  element("loading").hidden = true;
}

/** @type {(path: string, contents: Uint8Array) => void} */
function offer(path, contents) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const href = URL.createObjectURL(new Blob([contents.slice()]));
  element("files").append(Object.assign(document.createElement("a"), { href, download: name, textContent: name }));
}

/** The build gives the sizes, since a host that compresses does not. @param {string} file */
async function download(file) {
  const response = await fetch(file).catch(() => undefined);
  if (!response?.ok) throw new Error(`${file.split("?")[0]} could not be downloaded (${response?.status ?? "no answer"})`);
  const counter = new TransformStream({
    transform(piece, onward) {
      progress.value += piece.length;
      onward.enqueue(piece);
    },
  });
  return new Uint8Array(await new Response(response.body?.pipeThrough(counter)).arrayBuffer());
}

async function play() {
  const [module, game] = await Promise.all([download(playerFile).then(compilePlayer), download(gameFile)]);
  const files = storage(id, { [GAME]: game }, reportStorage);
  const stored = files.replace;
  files.replace = (path, contents) => {
    if (!FAULT_FILE.test(path)) return stored(path, contents);
    offer(path, contents);
    // As text, the message can be copied, and read on a phone.
    queueMicrotask(end);
  };
  const player = new Player({ words: [GAME], variables: { XDG_DATA_HOME: "/data" }, files, write, read, isWatched: true });
  const screen = new Screen(player, end);
  await player.start(module, screen.imports());
  element("loading").hidden = true;
  if (!screen.isOpen) end();

  function end() {
    streams.forEach((stream) => stream.unfinished && stream.log(stream.unfinished));
    screen.close();
    if (!screen.isOpen) return show(written.all);
    if (player.status !== 0) show(written.errors);
    element("again").hidden = false;
  }
}

element("again").addEventListener("click", () => location.reload());
play().catch((error) => {
  console.error(error);
  show(`The game cannot start: ${error.message}`);
});

// Runs a script, or a game without a display, on the web's player:
//
//     node run.js PLAYER FILE [FLAGS]
//
// PLAYER is the `player.wasm` of a build, or what cargo makes.
// FILE is a script, or the `game.data` of a build. The flags are those of a built game.

import fs from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import v8 from "node:v8";

import { Player, compilePlayer } from "../js/player.js";
import { disk, worded } from "./disk.js";

// The value in later releases of V8. With node 20's, the engine optimises the player's compiler, which has all but
// finished, and the script waits its turn.
v8.setFlagsFromString("--wasm-tiering-budget=13000000");

/** @param {string} path */
export const compile = (path) => compilePlayer(fs.readFileSync(path));

/**
 * Each run has a memory of its own, and starts from the process's working directory.
 * @param {WebAssembly.Module} module
 * @param {string[]} words
 * @param {Record<string, string>} [variables] Besides the process's.
 */
export async function run(module, words, variables = {}) {
  /** @type {Uint8Array[][]} */
  const streams = [[], [], []];
  const write = (/** @type {number} */ stream, /** @type {Uint8Array} */ bytes) => streams[stream].push(bytes.slice());
  const code = await start(module, { words, variables: { ...process.env, ...variables }, write, read: () => 0 });
  const [, stdout, stderr] = streams.map((pieces) => Buffer.concat(pieces).toString());
  return { code, stdout, stderr };
}

/**
 * @param {WebAssembly.Module} module
 * @param {Omit<import("../js/player.js").System, "files" | "isWatched">} system
 */
async function start(module, system) {
  const variables = { XDG_DATA_HOME: `${process.env.HOME}/.local/share`, ...system.variables };
  const player = new Player({ ...system, variables, files: disk, isWatched: false });
  await player.start(module, { page: { open_screen: player.fallible(refuseScreen) } });
  return player.status ?? 0;
}

function refuseScreen() {
  throw Object.assign(new Error("node has no display. Use --headless to run the game without one"), { code: "" });
}

if (fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const [player, ...words] = process.argv.slice(2);
  const write = worded((/** @type {number} */ stream, /** @type {Uint8Array} */ bytes) => fs.writeFileSync(stream, bytes));
  const read = worded((/** @type {Uint8Array} */ into) => fs.readSync(0, into));
  process.exitCode = await start(await compile(player), { words, variables: process.env, write, read });
}

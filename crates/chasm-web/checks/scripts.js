// Every test script, and the platformer's play-through, does under node what it does in the command:
//
//     node scripts.js CHASM PLAYER [FOLDER...]
//
// The scripts in the folders are compared too. CHASM_SCRIPTS=TEXT runs only those whose path holds that.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import paths from "node:path";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";

import { compile, run } from "../node/run.js";

const BACK_ENDS = ["vm", "jit"];

const [chasm, module] = [paths.resolve(process.argv[2]), await compile(process.argv[3])];
const wanted = process.env.CHASM_SCRIPTS ?? "";
const repository = fileURLToPath(new URL("../../..", import.meta.url));
const work = fs.mkdtempSync(paths.join(os.tmpdir(), "chasm-"));
process.on("exit", () => fs.rmSync(work, { recursive: true }));

// A module that the engine refuses leaves the script to the VM, which would hide a fault in the back end.
console.warn = (message) => assert.fail(message);

/** Each run starts in an empty folder of the same name, with no saves. */
function startAfresh() {
  process.chdir(work);
  fs.rmSync("run", { recursive: true, force: true });
  fs.mkdirSync("run");
  process.chdir("run");
  process.env.XDG_DATA_HOME = paths.resolve("data");
}

/** @param {string[]} words */
function onLinux(words) {
  startAfresh();
  const { status, stdout, stderr } = spawnSync(chasm, words, { encoding: "utf8" });
  return { code: status, stdout, stderr };
}

/** @param {string[]} words */
function onTheWeb(words) {
  startAfresh();
  return run(module, words);
}

/** With 32 bits the memory limit is lower, and each system has its own words for a missing file.
 * @param {{ stderr: string }} outcome */
const comparable = (outcome) => ({ ...outcome, stderr: outcome.stderr.replace(/(?<=out of memory).*|no such file or dir.*/i, "") });

const tests = paths.join(repository, "tests");
const own = fs.readdirSync(tests).filter((folder) => folder !== "diagnostics").map((folder) => paths.join(tests, folder));
const scripts = [...own, ...process.argv.slice(4)]
  .flatMap((folder) => fs.readdirSync(folder).map((name) => paths.resolve(folder, name)))
  .filter((path) => path.endsWith(".chasm") && path.includes(wanted));
assert(scripts.length > 0);

for (const script of scripts) {
  const flags = [...fs.readFileSync(script, "utf8").matchAll(/# flags:(.*)/g)].flatMap((line) => line[1].trim().split(/\s+/));
  const words = [script, "--debug-heap", ...flags.map((flag) => flag.replaceAll("$DIR", paths.dirname(script)))];
  const expected = onLinux(words);
  for (const backEnd of BACK_ENDS) {
    const found = await onTheWeb([script, "--backend", backEnd, ...words.slice(1)]);
    if (isDeepStrictEqual(comparable(found), comparable(expected))) continue;
    console.error(script, backEnd, { expected, found });
    process.exitCode = 1;
  }
}
console.log(`Compared ${scripts.length} scripts.`);

if (!wanted) {
  const [game, recording] = [paths.join(repository, "examples/platformer/main.chasm"), paths.join(work, "recording.txt")];
  const played = [game, "--headless", "--screenshot", "end.png", "--input"];
  const expected = onLinux([...played, paths.join(tests, "examples/platformer.txt"), "--record", recording]);
  assert.match(expected.stdout, /^Finished in/);
  const picture = fs.readFileSync("end.png");
  for (const backEnd of BACK_ENDS) {
    assert.deepEqual(await onTheWeb([...played, recording, "--backend", backEnd]), expected);
    assert(fs.readFileSync("end.png").equals(picture), `the platformer ends on another picture on ${backEnd}`);
  }
  console.log("Replayed the platformer.");
}

// Plays built games in headless Chromium:
//
//     node browser.js CHASM PLAYER

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import paths from "node:path";
import { after, afterEach, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

/** In milliseconds, for a loaded machine. */
const PATIENCE = 60_000;
const PHONE = { viewport: { width: 360, height: 780 }, deviceScaleFactor: 3, hasTouch: true, isMobile: true };

const [chasm, player] = process.argv.slice(2, 4).map((path) => paths.resolve(path));
const repository = fileURLToPath(new URL("../../..", import.meta.url));
const work = fs.mkdtempSync(paths.join(os.tmpdir(), "chasm-"));
process.chdir(work);
process.env.XDG_DATA_HOME = work;

// It gives no types, as the barest of hosts. Only the folder `shared` may be read from another site.
const server = http.createServer((request, response) => {
  const path = new URL(request.url ?? "", "http://localhost").pathname.slice(1);
  if (path.startsWith("shared/")) response.setHeader("Access-Control-Allow-Origin", "*");
  fs.readFile(path, (error, contents) => response.writeHead(error ? 404 : 200).end(contents));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const site = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
const browser = await chromium.launch({ executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim() });

afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
after(async () => {
  await browser.close();
  server.close();
  fs.rmSync(work, { recursive: true });
});

/** @type {(source: string, folder: string) => string} */
function build(source, folder) {
  execFileSync(chasm, ["build", source, "--runtime", player, "--id", paths.basename(folder), "-o", folder]);
  return `${site}/${folder}/index.html`;
}

/** @type {(name: string, text: string) => string} */
function buildText(name, text) {
  fs.writeFileSync(`${name}.chasm`, text);
  return build(`${name}.chasm`, name);
}

/**
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @param {() => void} [prepare] Runs in the page, before its own script.
 */
async function visit(address, options = {}, prepare = () => {}) {
  const page = await (await browser.newContext({ viewport: { width: 400, height: 300 }, ...options })).newPage();
  /** @type {string[]} */
  const lines = [];
  page.setDefaultTimeout(PATIENCE);
  page.on("console", (message) => lines.push(message.text()));
  page.on("pageerror", (error) => lines.push(String(error)));
  await page.addInitScript(prepare);
  await page.goto(address);
  /** Skips to a line of the console that starts so, and gives it. @param {string} start */
  async function sees(start) {
    for (let tries = 0; tries < PATIENCE / 20; tries++) {
      const index = lines.findIndex((line) => line.startsWith(start));
      if (index >= 0) return lines.splice(0, index + 1)[index];
      await setTimeout(20);
    }
    assert.fail(`the console lacks "${start}": ${lines.join("\n")}`);
  }
  return { page, sees };
}

/** Makes each frame wait for a call of `step`, and last exactly as long as a headless one. The seed is 0. */
function stepByHand() {
  crypto.getRandomValues = (zeros) => zeros;
  let [frame, next] = [0, /** @type {FrameRequestCallback | undefined} */ (undefined)];
  const real = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => ((next = callback), 0);
  const step = async (/** @type {number} */ count) => {
    while (!next) await new Promise(real);
    while (count-- > 0) next(frame++ * (1000 / 60));
  };
  Object.assign(window, { step });
}

/** @type {(page: import("playwright-core").Page, words: string[]) => Promise<number>} */
async function pixelsUnlikeHeadless(page, words) {
  execFileSync(chasm, [...words, "--headless", "--seed", "0", "--screenshot", "headless.png"]);
  await page.screenshot({ path: "page.png" });
  // A GPU rounds a blend in its own way.
  return Number(spawnSync("compare", ["-metric", "AE", "-fuzz", "1%", "page.png", "headless.png", "null:"]).stderr);
}

const probe = build(paths.join(repository, "crates/chasm-web/checks/probe.chasm"), "shared/probe");

test("the platformer, from --serve, takes real keys and shows the headless picture", async () => {
  const game = paths.join(repository, "examples/platformer");
  const serving = spawn(chasm, ["build", game, "--target", "web", "--runtime", player, "--serve"]);
  try {
    let [said, address] = ["", /** @type {string | undefined} */ (undefined)];
    for await (const piece of serving.stdout) if ((address = (said += piece).match(/http:\/\/127\.0\.0\.1:\d+\//)?.[0])) break;
    const { page } = await visit(address ?? assert.fail(said), { viewport: { width: 960, height: 576 } }, stepByHand);
    await page.evaluate("step(10)");
    await page.keyboard.down("ArrowRight");
    await page.evaluate("step(50)");
    await page.keyboard.down("Space");
    await page.evaluate("step(15)");
    fs.writeFileSync("keys.txt", "10 down right\n60 down space\n");
    assert.equal(await pixelsUnlikeHeadless(page, [game, "--input", "keys.txt", "--frames", "75"]), 0);
  } finally {
    serving.kill();
  }
});

test("the progress bar fills, and gives way to the first frame", async (context) => {
  const { page } = await visit(build(paths.join(repository, "examples/platformer"), "platformer"), {}, () => {
    const real = requestAnimationFrame;
    window.requestAnimationFrame = (callback) => real((now) => (callback(now), performance.mark("frame")));
  });
  const first = await page.waitForFunction(() => performance.getEntriesByName("frame")[0]?.startTime);
  assert.equal(await page.locator("progress").evaluate((/** @type {HTMLProgressElement} */ bar) => bar.position), 1);
  assert(await page.locator("progress").isHidden());
  context.diagnostic(`The first frame ended after ${Math.round(await first.jsonValue())} ms.`);
});

test("sprites, canvases, blending, shaders, light and text show the headless picture", async () => {
  // What each may differ by is as in .ci/checks/drawing.
  for (const [name, most] of Object.entries({ upright: 0, virtual: 0, shrunk: 0, crowd: 0, canvases: 0, shaders: 0, lit: 40 })) {
    const scene = paths.join(repository, `tests/drawing/scenes/${name}.chasm`);
    const { page } = await visit(build(scene, name), { viewport: { width: 800, height: 600 } }, stepByHand);
    await page.evaluate("step(4)");
    const unlike = await pixelsUnlikeHeadless(page, [scene, "--frames", "4"]);
    assert.ok(unlike <= most, `${name}: ${unlike} pixels differ`);
    await page.close();
  }
});

test("saves and files outlast a reload, and each game has its own", async () => {
  const { page, sees } = await visit(probe);
  await sees("visit 1, after false and 0");
  await page.keyboard.press("w");
  await sees("key 87");
  await page.reload();
  await sees("visit 2, after true and 3");
  await page.goto(buildText("other", 'print("other #{load_value("visits", 0)}")'));
  await sees("other 0");
});

test("a refusal to store is shown, and the game goes on", async () => {
  const { page, sees } = await visit(probe);
  await sees("visit 1");
  await page.keyboard.press("b");
  await page.getByText(/will be lost.*is full/).waitFor();
  fs.writeFileSync("frame.html", `<!doctype html><iframe sandbox="allow-scripts" src="${probe}"></iframe>`);
  await page.goto(`${site}/frame.html`);
  await sees("visit 1, after false");
  await page.frameLocator("iframe").getByText(/will be lost.*no storage/).waitFor();
  await page.mouse.click(100, 100);
  await page.keyboard.press("n");
  await sees("time");
});

test("keys go by place, and text by the layout", async () => {
  const { page, sees } = await visit(probe, { permissions: ["clipboard-read", "clipboard-write"] });
  await sees("full screen");
  const keys = { Digit7: 55, BracketLeft: 91, ArrowUp: 265, PageDown: 267, F2: 291, NumpadAdd: 334, ControlRight: 345 };
  for (const [key, code] of Object.entries(keys)) await page.keyboard.press(key).then(() => sees(`key ${code} `));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.dispatchKeyEvent", { type: "keyDown", code: "KeyY", key: "z" });
  await sees("key 89 Z");
  await page.keyboard.press("t");
  await page.waitForSelector("textarea:focus");
  await page.keyboard.type('A "é');
  await devtools.send("Input.imeSetComposition", { text: "ni", selectionStart: 2, selectionEnd: 2 });
  await page.keyboard.insertText("你");
  await page.evaluate(() => navigator.clipboard.writeText("copied"));
  await page.keyboard.press("Control+v");
  await page.keyboard.press("Enter");
  assert.equal(await sees("typed"), 'typed A "é你 copied');
});

test("the mouse, a gamepad, full screen and resizing", async () => {
  const { page, sees } = await visit(probe, { viewport: { width: 1000, height: 600 } });
  await sees("full screen false");
  await page.mouse.click(300, 100);
  await sees("click 100 50");
  await page.mouse.wheel(0, -200);
  await sees("wheel 2");
  await page.evaluate(() => {
    const buttons = Array.from({ length: 17 }, (_, index) => ({ pressed: index === 0, value: index === 7 ? 0.75 : 0 }));
    Object.assign(navigator, { getGamepads: () => [null, { index: 1, connected: true, buttons, axes: [0, -1, 0, 0] }] });
  });
  await sees("pad -1 0.5");
  await page.keyboard.press("f");
  await page.waitForFunction(() => document.fullscreenElement);
  await page.evaluate(() => document.exitFullscreen());
  await sees("full screen false");
  await page.keyboard.press("a");
  await sees("size 1000 600");
  await page.setViewportSize({ width: 200, height: 400 });
  await sees("size 400 800");
});

test("a phone shows the whole game in its own pixels, and its fingers are listed", async () => {
  const { page, sees } = await visit(probe, PHONE);
  await sees("full screen");
  assert.deepEqual(await page.locator("canvas").boundingBox(), { x: 0, y: 255, width: 360, height: 270 });
  assert.equal(await page.locator("canvas").getAttribute("width"), "1080");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 91, y: 346, id: 5 }, { x: 181, y: 256, id: 8 }] });
  await sees("click 101 101");
  await sees("full screen false, fingers 0:101,101 1:201,1");
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await sees("full screen false, fingers");
});

test("sound starts with the first key, and its pieces join", async () => {
  const { page, sees } = await visit(probe, {}, () => {
    const [starts, start] = [/** @type {number[]} */ ([]), AudioBufferSourceNode.prototype.start];
    Object.assign(window, { starts });
    AudioBufferSourceNode.prototype.start = function (when = 0) {
      if (Math.max(...(this.buffer?.getChannelData(1) ?? [])) > 0.05) starts.push(Math.round(when * 48000));
      start.call(this, when);
    };
  });
  await sees("full screen");
  // A loaded machine may stall for the whole of one tone.
  for (let tries = 0; !(await page.evaluate("starts.some((start) => starts.includes(start + 1024))")); tries++) {
    assert(tries < PATIENCE / 500, "no sound was played without a gap");
    await page.keyboard.press("s");
    await setTimeout(500);
  }
});

test("a hidden tab pauses, and a lost GPU is painted again", async () => {
  const { page, sees } = await visit(probe);
  const hide = (/** @type {boolean} */ value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  const time = () => page.keyboard.press("n").then(() => sees("time")).then((line) => Number(line.slice(5)));
  await sees("full screen");
  await page.evaluate(hide, true);
  const picture = await page.screenshot();
  const asked = time();
  assert.equal(await Promise.race([asked, setTimeout(500, "no frame")]), "no frame");
  await page.evaluate(hide, false);
  await asked;
  await page.evaluate(async () => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
    const loser = canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context");
    await new Promise((lost) => (canvas.addEventListener("webglcontextlost", () => window.setTimeout(lost)), loser?.loseContext()));
    loser?.restoreContext();
  });
  await time();
  assert(picture.equals(await page.screenshot()));
});

test("a fault offers its report, and a game that has quit can be played again", async () => {
  const { page, sees } = await visit(probe);
  await sees("full screen");
  await page.keyboard.press("q");
  await page.getByText("Play again").click();
  await sees("visit 2, after true");
  await page.keyboard.press("x");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("fault-report.txt").click()]);
  assert.match(fs.readFileSync(await download.path(), "utf8"), /on purpose/);
});

test("a script's output, and what stops it, are text on the page", async () => {
  const deep = "def down(n :: int) :: int do if n == 0 do 0 else down(n - 1) % 7 + n end end\n";
  const cases = [
    [`${deep}print("<b>#{down(100_000) > 0}")\nexit(0)`, /^<b>true\n$/],
    [`${deep}print(down(300_000))`, /recursion too deep/],
    [`print(${"(".repeat(990)}1${")".repeat(990)})`, /^1\n$|nests too deeply for a browser/],
    [`x = args().len\nprint(1${" + x".repeat(19_000)})`, /^1\n$|nests too deeply for a browser/],
  ];
  for (const [text, expected] of /** @type {[string, RegExp][]} */ (cases)) {
    const { page } = await visit(buildText("script", text));
    assert.match((await page.locator("#output:visible").textContent()) ?? "", expected);
  }
  fs.rmSync("script/game.data");
  await (await visit(`${site}/script/index.html`)).page.getByText("game.data could not be downloaded (404)").waitFor();
});

// Drives `chasm dap` with VS Code's own test client. `.ci/checks/debugger` runs it, with the command in CHASM and a display.
"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const process = require("node:process");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

/** @typedef {{ line: number, condition?: string }} Breakpoint */

const MAIN = 1;

class Session {
  output = "";

  /**
   * @param {import("node:test").TestContext} context
   * @param {string} source
   */
  constructor(context, source) {
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "debugger-")));
    this.program = path.join(this.folder, "debugged.chasm");
    this.save(source);
    this.client = new DebugClient(process.env.CHASM ?? "chasm", "dap", "chasm", {}, true);
    this.client.defaultTimeout = 60000;
    this.client.on("output", (event) => (this.output += event.body.output));
    context.after(async () => {
      await this.client.stop();
      fs.rmSync(this.folder, { recursive: true });
    });
  }

  /** @param {string} source */
  save(source) {
    fs.writeFileSync(this.program, source);
  }

  /**
   * @param {Breakpoint[]} breakpoints
   * @param {object} more For `launch`.
   */
  async launch(breakpoints, more = {}) {
    await this.client.start();
    await Promise.all([this.client.waitForEvent("initialized"), this.client.initializeRequest()]);
    const placed = await this.breakAt(breakpoints);
    await this.client.customRequest("launch", { program: this.program, ...more });
    return placed;
  }

  /** @param {Breakpoint[]} breakpoints */
  async breakAt(breakpoints, file = this.program) {
    return (await this.client.setBreakpointsRequest({ source: { path: file }, breakpoints })).body.breakpoints;
  }

  /**
   * Sends a request, and says why and where the program next stops.
   * @param {string} command
   */
  async until(command, threadId = MAIN) {
    const [stop] = await Promise.all([this.client.waitForEvent("stopped"), this.client.customRequest(command, { threadId })]);
    return `${stop.body.reason} ${(await this.stack())[0]}`;
  }

  /** The exit code. */
  async finish(command = "continue") {
    const ends = [this.client.waitForEvent("exited"), this.client.waitForEvent("terminated")];
    await this.client.customRequest(command, { threadId: MAIN });
    return (await Promise.all(ends))[0].body.exitCode;
  }

  async frames(threadId = MAIN) {
    return (await this.client.stackTraceRequest({ threadId })).body.stackFrames;
  }

  async stack(threadId = MAIN) {
    return (await this.frames(threadId)).map((frame) => `${frame.name}:${frame.line}`);
  }

  /**
   * The reference to a frame's locals, or to a part of one.
   * @param {string[]} names
   */
  async reference(names, depth = 0, threadId = MAIN) {
    const frameId = (await this.frames(threadId))[depth].id;
    let { variablesReference } = (await this.client.scopesRequest({ frameId })).body.scopes[0];
    for (const name of names) {
      const { variables } = (await this.client.variablesRequest({ variablesReference })).body;
      variablesReference = variables.filter((variable) => variable.name === name)[0].variablesReference;
    }
    return variablesReference;
  }

  /** @param {string[]} names */
  async variables(names = [], depth = 0, threadId = MAIN) {
    const variablesReference = await this.reference(names, depth, threadId);
    const { variables } = (await this.client.variablesRequest({ variablesReference })).body;
    return variables.map((variable) => `${variable.name} = ${variable.value}`);
  }

  /**
   * @param {string[]} names
   * @param {string} value
   */
  async set(names, value, depth = 0, threadId = MAIN) {
    const variablesReference = await this.reference(names.slice(0, -1), depth, threadId);
    return (await this.client.setVariableRequest({ variablesReference, name: names[names.length - 1], value })).body.value;
  }

  /** @param {string} expression */
  async evaluate(expression, depth = 0, threadId = MAIN) {
    const frameId = (await this.frames(threadId))[depth].id;
    return (await this.client.evaluateRequest({ expression, frameId })).body.result;
  }
}

const SCRIPT = `defstruct Agent do
  id :: int
  tags :: map[string]int
end
@bonus = 10
def score(agent :: Agent, scale :: int) :: int do
  base = agent.id * scale

  base + @bonus
end
def main() do
  agents = [Agent{ id: 1 }, Agent{ id: 2 }, Agent{ id: 3 }]
  agents[1].tags["boss"] = 7
  total = 0
  for agent in agents do
    total += score(agent, 100)
  end
  print("#{args()} #{total} #{read_line()}")
end
`;

test("breakpoints, the stack, variables and steps", async (context) => {
  const session = new Session(context, SCRIPT);
  const placed = await session.launch([{ line: 8, condition: "agent.id == 2" }, { line: 99 }], { args: ["a", "--seed", "1"] });
  assert.deepEqual(placed.map((one) => [one.verified, one.line]), [[true, 9], [false, undefined]]);
  assert.equal(await session.until("configurationDone"), "breakpoint score:9");
  assert.deepEqual(await session.stack(), ["score:9", "main:16"]);
  assert.equal((await session.frames())[0].source?.path, session.program);
  assert.deepEqual(await session.variables(), ['agent = Agent{id: 2, tags: {"boss": 7}}', "scale = 100", "base = 200"]);
  assert.deepEqual(await session.variables(["agents", "[1]", "tags"], 1), ['["boss"] = 7']);
  assert.equal(await session.until("stepOut"), "step main:16");
  assert.equal(await session.until("next"), "step main:16");
  assert.equal(await session.until("stepIn"), "step score:7");
  assert.equal(await session.until("next"), "step score:9");
  assert.equal(await session.until("next"), "step main:16");
  assert.equal(await session.until("next"), "step main:18");
  assert.equal(await session.finish(), 0);
  assert.equal(session.output, '["a"] 630 \n');
});

test("evaluating and changing values, in any frame", async (context) => {
  const session = new Session(context, SCRIPT);
  await session.launch([{ line: 9 }], { args: ["--debug-heap"] });
  await session.until("configurationDone");
  assert.equal(await session.evaluate("score(agent, 2) + base"), "112");
  assert.equal(await session.evaluate("agents.filter(fn(one) -> one.id > agent.id end).len", 1), "2");
  await assert.rejects(session.evaluate("total"), /unknown variable `total`/);
  await assert.rejects(session.evaluate("agents[9]", 1), /index 9 is out of range/);
  await assert.rejects(session.set(["base"], '"many"'), /expected `int`, found `string`/);
  assert.equal(await session.set(["base"], "scale * 10"), "1000");
  assert.equal(await session.set(["agents", "[2]", "id"], "5", 1), "5");
  await session.evaluate("@bonus = 1");
  await session.evaluate("agents = []", 1);
  await session.evaluate("total += 1", 1);
  assert.deepEqual((await session.variables([], 1)).slice(0, 2), ["agents = []", "total = 1"]);
  await session.breakAt([]);
  await session.finish();
  assert.match(session.output, /^\[\] 1704 \n/);
});

test("a fault stops with its locals, and then ends the script", async (context) => {
  const session = new Session(context, "def pick(i :: int) :: int do\n  [1, 2][i]\nend\nfor n in 0..9 do pick(n) end\n");
  await session.launch([]);
  assert.equal(await session.until("configurationDone"), "exception pick:2");
  assert.match((await session.client.exceptionInfoRequest({ threadId: MAIN })).body.description ?? "", /index 2/);
  assert.equal(await session.evaluate("n * 2", 1), "4");
  assert.equal(await session.finish(), 1);
  assert.match(session.output, /Fault: index 2[^]* {4}i = 2\n/);
});

test("an endless loop can be paused and let out, and an endless expression is stopped", async (context) => {
  const session = new Session(context, "goes_on = true\nwhile goes_on do end\n");
  await session.launch([], { stopOnEntry: true });
  assert.equal(await session.until("configurationDone"), "entry the top level:1");
  assert.equal(await session.until("next"), "step the top level:2");
  await session.client.continueRequest({ threadId: MAIN });
  assert.equal(await session.until("pause"), "pause the top level:2");
  await assert.rejects(session.evaluate("while goes_on do end"), /stopped after/);
  await session.set(["goes_on"], "false");
  assert.equal(await session.finish(), 0);
});

test("closures, optionals, refs and imported files", async (context) => {
  const session = new Session(context, `import "other"
defclass Pet do name :: string end
pet :: ?Pet = Pet{ name: "Rex" }
count = 0
bump = fn() -> count += 1 end
bumps = [bump]
xs = [1, 2]
if pet != nil do grow(xs[1]) end
for i in 0..5 do bumps[0]() end
print("#{xs} #{count}")
`);
  const other = path.join(session.folder, "other.chasm");
  fs.writeFileSync(other, "\ufeffdef grow(n :: ref int) do\r\n  n += 1\r\nend\r\n");
  await session.launch([{ line: 9, condition: "i == 3" }]);
  await session.breakAt([{ line: 2 }], other);
  assert.equal(await session.until("configurationDone"), "breakpoint grow:2");
  assert.equal(await session.set(["n"], "40"), "40");
  assert.equal(await session.evaluate("pet.name", 1), '"Rex"');
  await assert.rejects(session.set(["pet"], "nil", 1), /may have tested it/);
  await assert.rejects(session.evaluate("bumps.push(fn() -> print(1) end)", 1), /function value/);
  await assert.rejects(session.evaluate("@misspelt = 1", 1), /unknown attribute/);
  assert.equal(await session.until("continue"), "breakpoint the top level:9");
  await session.evaluate("bumps[0]()");
  assert.equal(await session.evaluate("count"), "4");
  await session.finish();
  assert.equal(session.output, "[1, 41] 6\n");
});

const TASKS = `@tasks :: []Task = []
def walk(steps :: int) do
  for step in 0..steps do
    wait(1.0)
    print(step)
  end
end
def patrol(name :: string) do
  walk(2)
  print(name)
end
def on_init() do
  @tasks.start(fn() -> patrol("guard") end)
  @tasks.start(fn() -> patrol("cook") end)
end
def on_tick(dt :: float) do
  @tasks.update(dt)
end
def on_draw() do
  clear(:black)
end
`;

test("waiting tasks are threads, and a step stays with its task", async (context) => {
  const session = new Session(context, TASKS);
  await session.launch([{ line: 20 }], { args: ["--headless", "--frames", "200"] });
  await session.until("configurationDone");
  await session.breakAt([]);
  const { threads } = (await session.client.threadsRequest()).body;
  assert.deepEqual(threads.map((thread) => thread.name.split(",")[0]), ["main", "task in walk", "task in walk"]);
  const cook = threads[2].id;
  assert.deepEqual(await session.stack(cook), ["walk:4", "patrol:9", "a closure in on_init:14"]);
  assert.deepEqual(await session.variables([], 0, cook), ["steps = 2", "step = 0"]);
  assert.equal(await session.evaluate("name.upper()", 1, cook), '"COOK"');
  await session.set(["name"], '"chef"', 1, cook);
  assert.equal(await session.until("next", cook), "step walk:5");
  assert.deepEqual(await session.variables([], 1), ['name = "chef"']);
  assert.equal(await session.until("next"), "step walk:4");
  assert.equal(await session.until("next"), "step walk:5");
  assert.equal(await session.evaluate("step", 0), "1");
  assert.equal(await session.evaluate("name", 1), '"chef"');
  assert.equal(await session.until("stepOut"), "step patrol:9");
  assert.equal(await session.finish(), 0);
  assert.equal(session.output, "0\n0\n1\nguard\n1\nchef\n");
});

test("a program with errors is not launched", async (context) => {
  await assert.rejects(new Session(context, "print(scroe)").launch([]), /unknown variable `scroe`/);
});

/** @param {string} colour */
const game = (colour) => `@frames :: persistent = 0
def on_draw() do
  @frames += 1
  clear(${colour})
end
def on_unload() do print("unloaded") end
`;

test("a game's window lives while it is stopped, and breakpoints outlast a reload", async (context) => {
  /** @type {(command: string, ...words: string[]) => string} */
  const run = (command, ...words) => execFileSync(command, words, { encoding: "utf8", timeout: 60000 }).trim();
  const session = new Session(context, game("0xff0000ff"));
  await session.launch([{ line: 4, condition: "@frames >= 5" }]);
  assert.equal(await session.until("configurationDone"), "breakpoint on_draw:4");
  const window = run("xdotool", "search", "--sync", "--onlyvisible", "--name", "debugged");
  /** @param {string} expected */
  const shows = async (expected) => {
    const pixel = () => run("import", "-window", window, "-depth", "8", "-crop", "1x1+9+9", "txt:-");
    for (let tries = 0; tries < 100 && !pixel().includes(expected); tries++) await sleep(100);
    assert.match(pixel(), new RegExp(expected));
  };
  // The server forgets what was in it.
  run("xdotool", "windowunmap", "--sync", window, "windowmap", "--sync", window);
  await shows("#FF0000");
  assert.equal(await session.evaluate("@frames"), "5");

  session.save(game("0x00ff00ff"));
  while (!session.output.includes("Reloaded")) assert.equal(await session.until("continue"), "breakpoint on_draw:4");
  assert.equal(await session.until("continue"), "breakpoint on_draw:4");
  await shows("#00FF00");

  const end = session.client.waitForEvent("exited");
  run("wmctrl", "-i", "-c", window);
  assert.equal((await end).body.exitCode, 0);
  assert.match(session.output, /unloaded\n$/);
});

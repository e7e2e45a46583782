// Runs the grammar through the tokenizer that VS Code uses.
"use strict";

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(readFileSync(`${__dirname}/chasm.tmLanguage.json`, "utf8"), ".json"),
});

/**
 * The innermost scope at the `$`.
 * @param {string} marked
 * @returns {Promise<string | undefined>}
 */
async function scopeAt(marked) {
  const grammar = await registry.loadGrammar("source.chasm");
  assert(grammar);
  let state = textmate.INITIAL;
  for (const line of marked.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line.replace("$", ""), state);
    if (line.includes("$")) return tokens.find((token) => token.endIndex > line.indexOf("$"))?.scopes.at(-1);
    state = ruleStack;
  }
  return undefined;
}

/** @type {[string, string][]} */
const cases = [
  ["defp $speed(s :: Slime) do", "entity.name.function"],
  ["def f() :: int $do", "keyword.control"],
  ["@best :: $persistent []int = []", "storage.modifier.lifetime"],
  ["x :: map[string]$int = map_new()", "entity.name.type"],
  ["$frame = 1", "source"],
  ["$@best += 1", "variable.other.readwrite.instance"],
  ["key_down($:end)", "constant.other.symbol"],
  ["P{x:$n}", "source"],
  ["span.$end", "variable.other.member"],
  ["for i in 0$..5 do", "keyword.operator"],
  ["for i in 0..$n do", "source"],
  ["x = 1$# one", "comment.line.number-sign"],
  ['"a $# b"', "string.quoted.double"],
  ['"#{P{ x: f("}") }.x + $1}"', "constant.numeric"],
  ['"\\#{$1}"', "string.quoted.double"],
  ['level = """\n$#..#\n"""', "string.quoted.triple"],
  ['x = "never closed\n$end', "keyword.control"],
];

for (const [marked, scope] of cases) {
  void test(marked, async () => assert.equal(await scopeAt(marked), `${scope}.chasm`));
}

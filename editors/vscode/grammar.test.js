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
  ["$defclass Node[T] do", "storage.type"],
  ["$defclass = 1", "source"],
  ["def $+(a :: V, b :: V) do", "entity.name.function"],
  ["def hit(u :: $ref Unit) do", "storage.modifier"],
  ["$ref = 1", "source"],
  ["next :: $?Node", "entity.name.type"],
  ["f :: $fn(int) -> int", "storage.type.function"],
  ["f :: fn(int) -> $int", "entity.name.type"],
  ["xs.map($fn(x) -> x end)", "storage.type.function"],
  ["$fn = 1", "source"],
  ["x = a ?$? nil", "keyword.operator"],
  ["x = a ?? $nil", "constant.language"],
  ["x = $~a", "keyword.operator"],
  ["x $^= 1", "keyword.operator"],
  ['import "queue" $as q', "keyword.control"],
  ["$as = 1", "source"],
  ["$for i in 9..-1 by -1 do", "keyword.control"],
  ["for i in 9..-1 $by -1 do", "keyword.control"],
  ["for i in 0..9 by $by do", "source"],
  ["for i in 0..9 $do", "keyword.control"],
  ["for i in 0..9 do return $by end", "source"],
  ["hit(u, $damage: 3)", "variable.other.member"],
  ['%{ "a" => $1 }', "constant.numeric"],
  ['"#{n:$03}"', "constant.other.placeholder"],
  ['"#{$n:x}"', "meta.embedded.line"],
  ['"#{f(n):$#x} a"', "constant.other.placeholder"],
  ['"#{n:#x} $a"', "string.quoted.double"],
  ['"#{f(n:$1)}"', "constant.numeric"],
];

for (const [marked, scope] of cases) {
  void test(marked, async () => assert.equal(await scopeAt(marked), `${scope}.chasm`));
}

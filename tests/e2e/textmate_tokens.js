// Prints [text, innermost scope] for each scoped token of standard input, as VS Code's own engine reads it.
const fs = require("fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function main(grammarPath) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(grammarPath, "utf8"), grammarPath),
  });
  const grammar = await registry.loadGrammar("source.fleet");
  const found = [];
  let state = textmate.INITIAL;
  for (const line of fs.readFileSync(0, "utf8").split(/\r?\n/)) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    for (const { startIndex, endIndex, scopes } of tokens) {
      if (scopes.length > 1) found.push([line.slice(startIndex, endIndex), scopes.at(-1)]);
    }
  }
  console.log(JSON.stringify(found));
}

main(process.argv[2]);

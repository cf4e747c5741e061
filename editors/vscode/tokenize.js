// For the tests: prints the scope that VS Code's own tokenizer gives each character of standard input, line by line.
const fs = require("node:fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require("./syntaxes/bannerman.json"),
  });
  const grammar = await registry.loadGrammar("source.bannerman");
  const lines = fs.readFileSync(0, "utf8").split("\n");
  const scopesOf = (line) =>
    grammar
      .tokenizeLine(line, textmate.INITIAL)
      .tokens.flatMap((token) => [...line.slice(token.startIndex, token.endIndex)].map(() => token.scopes[1] ?? null));
  console.log(JSON.stringify(lines.map(scopesOf)));
}

main();

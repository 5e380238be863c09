// Renames the wasm's imports to numbers, in the binary and in its glue.
//
// Their names, most with a hash, would otherwise stand twice in every Worker. wasm-opt can do this only together with
// the exports, and tools look for the one named `memory`.

const IMPORT_SECTION = 2;
const FUNCTION = 0;

const leb128 = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...leb128(number >> 7)]);
const name = (text) => [...leb128(text.length), ...Buffer.from(text)];

function renameInBinary(binary) {
  let at = 8;
  const number = () => (binary[at] < 128 ? binary[at++] : (binary[at++] & 127) + 128 * number());
  const skipName = () => (at = number() + at);
  while (binary[at++] !== IMPORT_SECTION) skipName();
  const start = at;
  number();
  const count = number();
  const section = leb128(count);
  for (let index = 0; index < count; index++) {
    skipName();
    skipName();
    if (binary[at++] !== FUNCTION) throw new Error("the wasm imports something other than a function");
    section.push(...name("host"), ...name(String(index)), FUNCTION, ...leb128(number()));
  }
  const renamed = Buffer.from([...leb128(section.length), ...section]);
  return Buffer.concat([binary.subarray(0, start), renamed, binary.subarray(at)]);
}

function renameInGlue(glue, imports) {
  // wasm-bindgen holds its own shims in `import0`, and each other module in a namespace.
  const [table] = /return \{\s*__proto__: null,\s*"[^"]+": import0,[^}]*\};/.exec(glue);
  const holders = new Map([...table.matchAll(/"([^"]+)": (import\d+)/g)].map(([, module, holder]) => [module, holder]));
  const members = ["...import0"];
  for (const [index, { module, name }] of imports.entries()) {
    if (holders.get(module) === "import0") glue = glue.replace(`${name}:`, `${index}:`);
    else members.push(`${index}: ${holders.get(module)}.${name}`);
  }
  return glue.replace(table, `return { host: { ${members.join(", ")} } };`);
}

export function shortenImports(binary, glue) {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(binary));
  return { binary: renameInBinary(binary), glue: renameInGlue(glue, imports) };
}

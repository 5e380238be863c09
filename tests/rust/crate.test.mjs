// The crate as it is published, and the state of the Rust projects that `cargo` at the root does not see.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cargo, ROOT, WASM } from "./cargo.mjs";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8").replaceAll("\r\n", "\n");

test("rustdoc has no warning", () =>
  cargo(".", ["doc", "--locked", "--no-deps", ...WASM], { RUSTDOCFLAGS: "-D warnings" }));

test("the packaged crate builds by itself", async () => {
  await cargo(".", ["package", "--locked", "--allow-dirty", ...WASM]);
  const files = (await cargo(".", ["package", "--list", "--allow-dirty"])).trim().split(/\r?\n/);
  assert.deepEqual(
    files.filter((file) => !/^(src|build\.rs|\.cargo|Cargo)/.test(file)),
    ["LICENSE", "README.md"],
  );
});

test("the example of docs/rust.md is the one that docs.rs runs", () => {
  const blocks = Array.from(read("docs/rust.md").matchAll(/^```rust\n([^]*?)^```/gm), ([, code]) => code);
  assert.equal(blocks.length, 1);
  assert.ok(read("tests/rust/docs.rs").includes(blocks[0]));
});

for (const [project, flags] of [
  ["examples/rust-worker", WASM],
  ["bench/rust", WASM],
  ["fuzz", ["--no-default-features"]],
]) {
  test(`${project} is formatted and has no lint`, async () => {
    await cargo(project, ["fmt", "--check"]);
    await cargo(project, ["clippy", "--locked", ...flags, "--", "-D", "warnings"]);
  });
}

test("one wasm-bindgen command fits every project", () => {
  const versionIn = (project) => /^name = "wasm-bindgen"\nversion = "(.+)"/m.exec(read(project, "Cargo.lock"))[1];
  for (const project of ["examples/rust-worker", "bench/rust"]) assert.equal(versionIn(project), versionIn("."));
});

// Compiles model-sdks.ts against the built declarations.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import ts from "typescript";

test("the entries' types fit ai, openai and @anthropic-ai/sdk with no cast", () => {
  const file = fileURLToPath(new URL("model-sdks.ts", import.meta.url));
  const settings = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", target: "es2022", types: [] };
  const { options } = ts.convertCompilerOptionsFromJson(settings, ".");
  const diagnostics = ts.getPreEmitDiagnostics(ts.createProgram([file], options));
  assert.equal(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)), "");
});

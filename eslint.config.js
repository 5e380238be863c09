// Lints all JavaScript and TypeScript. Code that runs outside Node may use web globals only.

import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const PORTABLE = [
  "js/**",
  "tests/suite/**",
  "tests/support/{assert,calls,diagnostics,map-store,memory-client,metered-fetch,portable,protocol,seeded,table,wait,watch}.mjs",
  "tests/servers/{fault-control,fault-mcp,fault-script,memory}.mjs",
  "examples/worker/**",
];

export default defineConfig(
  globalIgnores(["**/dist/", "**/target/", "**/.wrangler/", "examples/*/build/"]),
  js.configs.recommended,
  { files: ["**/*.{ts,mts}"], extends: [typescript.configs.recommended] },
  { languageOptions: { globals: globals["shared-node-browser"] } },
  { ignores: PORTABLE, languageOptions: { globals: globals.nodeBuiltin } },
  {
    files: ["**/*.{js,mjs}"],
    rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }] },
  },
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": ["error", { ignoreReadBeforeAssign: true }] } },
);

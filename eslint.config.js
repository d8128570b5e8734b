import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

export default defineConfig(
  globalIgnores(["build/"]),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    plugins: { "@stylistic": stylistic },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "@stylistic/max-len": ["error", 120],
      "max-lines": ["error", 800],
      // Users' text must stay text.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
  // Tests run in Node, and hand functions to the browser.
  { ignores: ["viewer/"], languageOptions: { globals: globals.node } },
);

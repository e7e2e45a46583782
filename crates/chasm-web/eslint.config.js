import js from "@eslint/js";

// TypeScript knows the globals of a page and of node, and finds the names that are neither.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } }];

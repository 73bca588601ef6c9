// Paths are from the top folder, where `npm run lint` starts ESLint.
import js from "@eslint/js";
import globals from "globals";

// Text from a trace must never be parsed as markup or code.
const parsesMarkup = /^(innerHTML|outerHTML|insertAdjacentHTML|srcdoc|write|setHTMLUnsafe)$/;

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-var": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=${parsesMarkup}]`, message: "Set text, not markup." },
      ],
    },
  },
  { files: ["lib/**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.node } },
];

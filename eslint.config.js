import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["target"] },
  js.configs.recommended,
  typescript.configs.recommended,
  // The type checker knows which names are defined.
  { rules: { "no-undef": "off", "max-len": ["error", 100] } },
);

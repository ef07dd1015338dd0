// Writes the page as one file: its HTML, with the style, the scripts and the interpreter inside.
//
//   node pack.js courselisp.wasm index.html

import { buildSync } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

const [wasm, output] = process.argv.slice(2);
const path = (/** @type {string} */ name) => fileURLToPath(new URL(name, import.meta.url));
const read = (/** @type {string} */ name) => readFileSync(path(name), "utf8");

/**
 * @param {string} name
 * @param {Record<string, string>} define
 */
function bundle(name, define = {}) {
  const options = { bundle: true, minify: true, target: "es2022", define };
  return buildSync({ ...options, entryPoints: [path(name)], write: false }).outputFiles[0].text;
}

/** @type {Record<string, string>} */
const parts = {
  version: read("../../../Cargo.toml").match(/^version = "(.*)"/m)?.[1] ?? "",
  style: bundle("page/style/index.css"),
  wasm: gzipSync(readFileSync(wasm), { level: 9 }).toString("base64"),
  script: bundle("page/main.ts", {
    WORKER_SCRIPT: JSON.stringify(bundle("page/interpreter/worker.ts")),
  }),
};
writeFileSync(
  output,
  read("page/index.html").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]),
);

// Prints the licences of what a download is built from.
//
//   node .ci/notices.js RUST_TARGET|none [START_OF_NPM_NAMES]

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const [target, npmNames] = process.argv.slice(2);
const read = (/** @type {string} */ path) => readFileSync(path, "utf8").replaceAll("\r", "").trim();
const run = (/** @type {string} */ command, /** @type {string} */ words) =>
  execFileSync(command, words.split(" "), { encoding: "utf8", maxBuffer: 1 << 28 });

/** Each text, with the works that come under it. @type {Map<string, Set<string>>} */
const notices = new Map();

/**
 * @param {string} work
 * @param {string} text
 */
function note(work, text) {
  notices.set(text, (notices.get(text) ?? new Set()).add(work));
}

/**
 * @param {string} work
 * @param {string} folder
 * @param {string} terms What to say if the work comes with no text.
 */
function noteFolder(work, folder, terms) {
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (own) => own.isFile() && /^(licen[cs]e|copying|copyright|notice|unlicense)/i.test(own.name),
  );
  for (const file of files) note(work, read(join(folder, file.name)));
  if (files.length === 0) note(work, terms);
}

function noteCrates() {
  const used = run(
    "cargo",
    `tree --locked -e normal,no-proc-macro --prefix none --target ${target}`,
  );
  const { packages } = JSON.parse(
    run("cargo", `metadata --locked --format-version 1 --filter-platform ${target}`),
  );
  for (const { name, version, source, license, authors, manifest_path: manifest } of packages) {
    if (!source || !used.includes(`\n${name} v${version}`)) continue;
    const terms = `Copyright ${authors.join(", ") || "its authors"}. Licence: ${license}.`;
    noteFolder(`${name} ${version}`, dirname(manifest), terms);
  }
  note(
    "Rust's standard library",
    "Copyright The Rust Project Contributors. Licence: MIT OR Apache-2.0, whose texts are above.",
  );
  if (target.endsWith("linux-gnu")) {
    const work =
      "The GNU C Library, linked statically. To link another, build courselisp from source";
    note(work, read("/usr/share/doc/libc6/copyright"));
    note(work, read("/usr/share/common-licenses/LGPL-2.1"));
  } else if (target.endsWith("windows-gnu")) {
    note("The MinGW-w64 runtime", read("/usr/share/doc/mingw-w64-common/copyright"));
  }
}

/**
 * @param {string} name
 * @param {string} parent The folder of the package that needs it.
 */
function notePackage(name, parent) {
  const locked = JSON.parse(read("package-lock.json")).packages;
  const nested = `${parent}/node_modules/${name}`;
  const folder = nested in locked ? nested : `node_modules/${name}`;
  const { version, license, dependencies = {} } = locked[folder];
  noteFolder(`${name} ${version}`, folder, `Licence: ${license}.`);
  for (const other of Object.keys(dependencies)) notePackage(other, folder);
}

if (target !== "none") noteCrates();
for (const name of Object.keys(JSON.parse(read("package.json")).devDependencies))
  if (npmNames && name.startsWith(npmNames)) notePackage(name, "");

console.log("courselisp includes the works below, under their own licences.");
for (const [text, works] of notices)
  console.log(`\n${"=".repeat(80)}\n${[...works].join("\n")}\n\n${text}`);

// Times the built page in Chromium, beside CLISP with its compiler on. Prints Markdown.
//
//   CHROMIUM=/usr/bin/chromium node benches/browser.js [FOLDER OF PROGRAMS]

import { chromium } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const PAGE = new URL("../target/web/index.html", import.meta.url).href;
const RUNS = 3;
const folder = process.argv[2] ?? fileURLToPath(new URL("programs", import.meta.url));

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage();

/** @param {() => unknown} work */
async function medianSeconds(work, runs = RUNS) {
  const times = [];
  while (times.length < runs) {
    const start = performance.now();
    await work();
    times.push((performance.now() - start) / 1000);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

/** @param {number} count */
function promptNumber(count) {
  const isThere = (/** @type {string} */ end) =>
    document.getElementById("log")?.textContent.endsWith(end);
  return page.waitForFunction(isThere, `[${count}]> `, { polling: 5, timeout: 300_000 });
}

const visit = () => page.goto(PAGE).then(() => promptNumber(1));
console.log(
  `The prompt is ready ${(await medianSeconds(visit, 5)).toFixed(2)} s after navigating.\n`,
);
console.log("| Program | First run | Warm | Times `clisp -C` |\n|---|---:|---:|---:|");
const ratios = [];
for (const name of readdirSync(folder).filter((own) => own.endsWith(".lisp"))) {
  const path = `${folder}/${name}`;
  await visit();
  await page.locator("#picker").setInputFiles(path);
  await page.getByRole("button", { name: "Dismiss" }).click();
  let count = 1;
  const load = async () => {
    await page.getByLabel("Prompt").fill(`(load "${name}")`);
    await page.keyboard.press("Enter");
    await promptNumber(++count);
  };
  const first = await medianSeconds(load, 1);
  const expected = readFileSync(path.replace(/lisp$/, "out"), "utf8").trim();
  if (!(await page.getByRole("log").textContent())?.includes(expected))
    throw new Error(`${name} printed something else`);
  const warm = await medianSeconds(load);
  const clisp = await medianSeconds(
    () => execFileSync("clisp", ["-q", "-norc", "-C", path], { stdio: "ignore" }),
    1,
  );
  ratios.push(clisp / warm);
  const cells = [name.slice(0, -5), first.toFixed(2), warm.toFixed(2), (clisp / warm).toFixed(1)];
  console.log(`| ${cells.join(" | ")} |`);
}
const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
console.log(`| **Geometric mean** | | | **${mean.toFixed(1)}** |`);
await browser.close();

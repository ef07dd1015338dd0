// A folder for each test, in which to run COURSELISP, or else what `cargo build` made.

import AxeBuilder from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const project = (name: string) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

const BINARY = process.env.COURSELISP ?? project("target/debug/courselisp");

export const path = (name: string) => test.info().outputPath(name);

export function write(name: string, text: string) {
  mkdirSync(dirname(path(name)), { recursive: true });
  writeFileSync(path(name), text);
}

export const courselisp = (...words: string[]) =>
  execFileSync(BINARY, words, { cwd: path(""), encoding: "utf8", stdio: "pipe" });

/** The same, for a command that goes on until it is stopped. */
export const startCourselisp = (...words: string[]) => spawn(BINARY, words, { cwd: path("") });

export const open = (page: Page, name: string) => page.goto(pathToFileURL(path(name)).href);

export async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}

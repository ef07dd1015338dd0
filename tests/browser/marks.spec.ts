// Marking by hand in the page of `courselisp mark --review`. Nothing that is typed may be lost.

import { expect, type Page, test } from "@playwright/test";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

import { courselisp, expectAccessible, open, path, startCourselisp, write } from "./workspace";

const STARTER = ";;; A long notice.\n".repeat(40);
const servers: ChildProcess[] = [];

/** Returns the address of the page. */
function serve(...options: string[]): Promise<string> {
  const server = startCourselisp("mark", "week", "class", "--review", ...options);
  servers.push(server);
  return new Promise((resolve) =>
    server.stdout.on("data", (text) => /http:\S+/.exec(`${text}`)?.forEach(resolve)),
  );
}

async function stop(signal: NodeJS.Signals) {
  const server = servers.pop()!;
  server.kill(signal);
  await once(server, "exit");
}

async function arrive(page: Page, address: string) {
  page.on("pageerror", (error) => expect(error).toBeUndefined());
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(address);
  await page.keyboard.press("Alt+ArrowDown");
}

async function enter(page: Page, ...entries: string[]) {
  for (const entry of entries) {
    await page.keyboard.type(entry);
    await page.keyboard.press("Enter");
  }
}

const mark = (...options: string[]) => courselisp("mark", "week", "class", ...options);
const saved = (page: Page) => expect(page.getByRole("status")).toContainText("All saved");
const opened = (page: Page) => page.locator(".student[open]");
const style = (page: Page) => opened(page).getByLabel("style", { exact: true });

test.beforeEach(() => {
  write(
    "week/scheme.transcript",
    `;;; @submit a.lisp\n> (load 'a)\n;;; @part f: 2 marks\n> (f)\n1
;;; @part style: 3 marks, by hand\n;;; Look for clear names.\n`,
  );
  write("week/handout/a.lisp", STARTER);
  write("class/a/a.lisp", `${STARTER};;; <img src=x onerror=alert(1)>\n(defun f () 2)`);
  write("class/b/a.lisp", "(defun f () (+ 1 1))");
  write("class/c/a.lisp", "(defun f () 1)");
});

test.afterEach(() => servers.splice(0).forEach((server) => server.kill("SIGKILL")));

test("marks, items and comments on lines reach the feedback", async ({ page }) => {
  await arrive(page, await serve("--feedback", "feedback", "--html", "marks.html"));
  await expectAccessible(page);
  await expect(page.locator("img")).toHaveCount(0);
  await expect(opened(page).getByText("Look for clear names.")).toBeVisible();
  await expect(opened(page).getByText("A long notice").first()).toBeHidden();
  await enter(page, "2,5", '=Tidy; "good"');
  await page.keyboard.press("Alt+ArrowUp");
  await enter(page, "2", "");

  await opened(page).getByLabel("points of a new item for style").fill("-1");
  await opened(page).getByLabel("new item for style", { exact: true }).fill("No docstring");
  await page.keyboard.press("Enter");
  await opened(page).locator(".line").first().click();
  await page.keyboard.type("Why add?");
  await page.keyboard.press("Alt+ArrowDown");
  await page.keyboard.press("Alt+1");
  await opened(page).getByLabel("points of No docstring").fill("-0.5");
  await expect(page.locator(".total")).toHaveText(["2 / 5", "2.5 / 5", "4.5 / 5"]);

  await page.locator(".group summary").click();
  await page.locator(".group").getByLabel("new item for f", { exact: true }).fill("One too many");
  await page.keyboard.press("Enter");
  await saved(page);
  await stop("SIGINT");
  const feedback = (name: string) => readFileSync(path(`feedback/${name}.txt`), "utf8");
  expect(feedback("a")).toMatch(/One too many.*style: 2 \/ 3\n +Comment: =Tidy; "good"/s);
  expect(feedback("b")).toMatch(/One too many.*No docstring \(-0.5\).*a.lisp:1: .*Why add\?/s);
  expect(feedback("c")).not.toContain("One too many");
  await open(page, "marks.html");
  await expect(page.locator("input, textarea, script")).toHaveCount(0);
  await expect(page.locator(".line-comment")).toHaveText("Why add?");
});

test("two tabs see each other's marks, and neither erases one unseen", async ({ page }) => {
  const [address, other] = [await serve(), await page.context().newPage()];
  await arrive(page, address);
  await arrive(other, address);
  await page.keyboard.type("1");
  await expect(style(other)).toHaveValue("1");

  await other.route("**/state*", (route) => route.abort());
  await style(page).fill("2");
  await saved(page);
  await style(other).fill("3");
  await expect(opened(page).locator(".notice")).toHaveText([/gave “2”/, /gave “3”/]);
  await expect(opened(page).locator(".note")).toContainText("not yet marked: style");
  await opened(page).getByRole("button", { name: "Use it" }).first().click();
  await saved(page);
  expect(mark()).toMatch(/\na +2 +5 +0 +2\n/);
});

test("two markers' ledgers merge, and show where they disagree", async ({ page }) => {
  await arrive(page, await serve("--ledger", "first.jsonl", "--marker", "first"));
  await enter(page, "1", "", "2", "");
  await saved(page);
  await arrive(page, await serve("--ledger", "second.jsonl", "--marker", "second"));
  await enter(page, "1", "", "3", "", "3", "");
  await saved(page);
  const merged = mark("--ledger", "first.jsonl", "--ledger", "second.jsonl");
  expect(merged).toMatch(/\na +1 .*\nb +0 .*`2` \(first\) and `3` \(second\).*\nc +5 /);
});

test("a mark for an earlier hand-in waits until it is confirmed", async ({ page }) => {
  await arrive(page, await serve());
  await enter(page, "3", "");
  await saved(page);
  await stop("SIGINT");
  write("class/a/a.lisp", "(defun f () 1)");
  const address = await serve();
  await expect(page.getByRole("status")).toContainText("There is new work");
  await page.goto(address);
  await page.keyboard.press("Alt+ArrowDown");
  await expect(style(page)).toHaveValue("");
  await expect(opened(page).locator(".total")).toHaveText("2 / 5");
  await opened(page).getByRole("button", { name: "Use it" }).click();
  await expect(opened(page).locator(".total")).toHaveText("5 / 5");
});

test("what is typed while the server is dead arrives when it is back", async ({ page }) => {
  await arrive(page, await serve());
  await enter(page, "1", "");
  await saved(page);
  await stop("SIGKILL");
  await enter(page, "2", "Typed in the dark");
  await expect(page.getByRole("status")).toContainText("Not yet saved, and kept in this browser");
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download them" }).click();
  await (await download).saveAs(path("unsent.jsonl"));
  expect(mark("--ledger", "elsewhere.jsonl", "--ledger", "unsent.jsonl")).toMatch(/\nb +2 /);

  const later = await page.context().newPage();
  await page.close();
  await arrive(later, await serve());
  await saved(later);
  expect(mark()).toMatch(/\na +1 .*\nb +2 /);
});

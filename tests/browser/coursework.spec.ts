// The assignments in the page: playing, checking, rating and reading.

import { expect, test } from "@playwright/test";
import { copyFileSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { PAGE, serve, solution, Student } from "./student";
import { courselisp, expectAccessible, path, project, write } from "./workspace";

const SLOW = { timeout: 60_000 };

test("a first game is one click away, explains itself, and leaves no model behind", async ({
  page,
}) => {
  const student = await Student.arrive(page);
  await student.press("Play Connect-4");
  await student.column(3).click();
  // As in the session of docs/coursework.md.
  await student.sees("587 Your move: ");
  await expect(student.column(3)).toHaveAccessibleName("Column 3: X, O");
  await student.press("Why?");
  await expect(page.locator("#scores span")).toHaveCount(7);
  await expect(page.locator("#scores span").nth(3)).toHaveClass("chosen");
  await expect(page.frameLocator("iframe").locator(".summary")).toContainText("587 with pruning");
  await student.press("Take back");
  await expect(student.column(3)).toHaveAccessibleName("Column 3: empty");
  await student.type(":quit");
  await expect(student.status).toHaveText("Game abandoned.");
  expect(await student.evaluate("(fboundp 'getline)")).toBe("NIL");
  await expect(page.locator("#own-files li")).toHaveCount(4);
});

test("a game from the prompt is played by the keys, against the student's static", async ({
  page,
}) => {
  const student = await Student.arrive(page);
  await student.write("(defun static (board player) (declare (ignore board player)) 0)");
  await student.type("(load 'minimax) (play)");
  for (let move = 0; move < 4; move++) {
    await expect(student.column(0)).toBeEnabled();
    await student.column(2).press("0");
  }
  await expect(student.status).toHaveText("You win!");
  await expect(page.locator(".piece.wins")).toHaveCount(4);
  await student.sees("You win.");
});

test("checking gives each solution full marks, and shows a wrong one's differences", async ({
  page,
}) => {
  const student = await Student.arrive(page);
  for (const name of ["q2.lisp", "hanoi.lisp", "c4-array.lisp", "q1.lisp"]) {
    await student.upload({ [name]: solution(name) });
    await student.press("Check my work");
    await expect(student.status).toHaveText(
      new RegExp(`^${name.slice(0, -5)}: (\\d+) of \\1 marks`),
      SLOW,
    );
  }
  const wrong = solution("q1.lisp").replace("'(0 1 2 4 1000)", "'(0 1 2 3 1000)");
  await student.write(wrong);
  await expect(student.status).toHaveText("Out of date: q1.lisp changed after this was made.");
  await student.press("Check");
  await page.keyboard.press("F9");
  await expect(student.status).toHaveText(/^q1: (?!15 )[\d.]+ of 15 marks/, SLOW);
  await expect(page.locator(".part.failed summary b")).toContainText(["line-score"]);
  await page.getByRole("button", { name: "Run it at the prompt" }).first().click();
  await student.sees(/\(3 0\)\n\[\d+\]> $/);
  await expect(page.locator(".part[open] .yours").first()).toHaveText("yours (3 0)");
  await expectAccessible(page);
});

test("a rating has the command's figures, and can be stopped", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.tab("Rating");
  await student.press("Rate");
  await expect(student.status).toContainText("q1.lisp defines no STATIC");
  await student.write("(defun static (board player)\n  0");
  await student.press("Rate");
  await expect(page.getByRole("tabpanel")).toContainText(/Loading went wrong.*never closed/s);
  await student.write(solution("q1.lisp"));
  await page.getByLabel("To depth").selectOption("6");
  await student.press("Rate");
  write("q1.lisp", solution("q1.lisp"));
  const scores = courselisp("arena", "--perfect", "q1.lisp", "--depths", "1,2").matchAll(
    / [-12] +([\d.]+%)/g,
  );
  await expect(page.locator("#rating tbody tr")).toContainText(
    [...scores].map(([, score]) => score),
    SLOW,
  );
  await student.press("Stop rating");
  await expect(student.status).toContainText("it was stopped");
  await page.getByRole("button", { name: "Explain" }).first().click();
  await student.sees("<- chosen");
  await student.press("Show the charts");
  await student.upload({ "more.lisp": "1" });
  await student.press("Show the charts");
  await expect(page.locator("#picture-news")).toContainText("more.lisp changed");
  await student.press("Close");
  await expect(page.getByRole("button", { name: "Show the charts" })).toBeFocused();
  await expectAccessible(page);
});

test("a teacher's edition checks what is public, and lists the rest", async ({ page }) => {
  write("sums/handout/sums.lisp", ";;; Write DOUBLE.");
  write("sums/model/sums.lisp", "(defun double (n) (* 2 n))");
  write(
    "sums/scheme.transcript",
    `;;; @submit sums.lisp\n> (load 'sums)
;;; @part small: 2 marks\n;;; @no marks without agreement\n> (double 2)\n4
;;; @agree 5: (double (random 9))
;;; @part large: 3 marks, hidden\n> (double 4321)\n8642\n`,
  );
  copyFileSync(PAGE, path("page.html"));
  courselisp("course", "page", "page.html", "--with", "sums");
  const student = await Student.arrive(page, pathToFileURL(path("page.html")).href);
  await expect(student.editor).toHaveText(";;; Write DOUBLE.");
  await student.write("(defun double (n) (+ n n))");
  await student.press("Check my work");
  await expect(page.locator(".part summary")).toHaveText([/✓small 2 \/ 2/, /large not checked/]);
  expect(await student.evaluate('(load "<bundled>/q1.lisp" :if-does-not-exist nil)')).toBe("NIL");
  await expect(page).toHaveTitle("sums");
  await expect(page.getByRole("button", { name: /Connect-4|q1.lisp/ })).toHaveCount(0);
  expect(
    readFileSync(project("target/web/courselisp.wasm")).includes(
      '(defun getline (board player line)\n  "',
    ),
  ).toBe(false);
});

test("from a plain server, the page asks for nothing but itself", async ({ page }) => {
  const requests: string[] = [];
  page.on(
    "request",
    (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()),
  );
  const address = await serve();
  const student = await Student.arrive(page, address);
  await student.press("Restart");
  await student.press("Play Connect-4");
  await student.sees("0 Your move: ");
  expect(requests).toEqual([address]);
});

for (const [colorScheme, width] of [
  ["light", 1366],
  ["dark", 1366],
  ["light", 360],
] as const) {
  test(`every pane is accessible and fits: ${colorScheme}, ${width} wide`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 740 });
    const student = await Student.arrive(page);
    await student.write('(defun f (x unused) (list :a "b" 1 (car x))) ; c\n(f 1 2)');
    await student.press("Load file");
    await student.sees("Backtrace");
    await expect(page.locator("#findings li")).toHaveCount(1);
    await expectAccessible(page);
    await student.press("Start a game");
    await student.column(3).click();
    await expectAccessible(page);
    await student.tab("Reference");
    await page.getByRole("searchbox").fill("MapCar");
    await expect(page.locator("#entries details[open]")).toContainText("(mapcar function");
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

test("the reference knows the student's functions, and its examples run", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write('(defun mine (a) "Does little." a)\n(mine');
  await page.keyboard.press("F1");
  await expect(page.locator("#entries details[open]")).toContainText("(mine a)Does little.");
  await page.getByRole("searchbox").fill("movegen");
  await expect(page.locator("#entries details[open]")).toContainText("(movegen ");
  await page.getByRole("searchbox").fill("association list");
  await expect(page.locator("#entries details[open] summary")).toHaveText("assoc");
  await page.getByRole("button", { name: "Run this" }).first().click();
  await student.sees("(YORK LEEDS BATH)");
});

// The pages of `draw-search`, and the arena's chart.

import { expect, type Page, test } from "@playwright/test";

import { courselisp, expectAccessible, open, write } from "./workspace";

const CONNECT_4 = "(load 'minimax) (load 'connect-4) (load 'q1)";
const HANOI = "(load 'heuristic-search) (load 'hanoi)";
/** The textbook's tree: MAX chooses among the least of (3 12 8), (2 4 6) and (14 5 2). */
const TEXTBOOK = `(load 'minimax)
  (defparameter *start* '((3 12 8) (2 4 6) (14 5 2)))
  (defun print-board (tree) (format t "<i>~a</i>" tree))
  (defun make-move (tree player move) (and (consp tree) (nth (1- move) tree)))
  (defun movegen (tree player) (and (consp tree) tree))
  (defun opposite (player) (if (eq player 'x) 'o 'x))
  (defun won? (tree player) nil)
  (defun deep-enough (tree depth) (atom tree))
  (defun static (leaf player) leaf)`;

async function draw(page: Page, setting: string, form: string) {
  write("main.lisp", `${setting} (load 'explain) (draw-search "page.html" ${form})`);
  courselisp("main.lisp");
  page.on("pageerror", (error) => expect(error).toBeUndefined());
  await open(page, "page.html");
}

test.beforeEach(() => void courselisp("course", "copy", "--solutions", "."));

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

test("alpha-beta prunes the textbook's tree, step by step", async ({ page }) => {
  await draw(page, TEXTBOOK, "(minimax-a-b *start* 0 'x)");
  await expect(page.locator(".summary")).toContainText("X 1, O 1, which scores 3 for X");
  await expect(page.locator(".summary")).toContainText("7 with pruning, 9 without");
  await expect(page.locator(".card.pruned pre")).toHaveText(["<i>4</i>", "<i>6</i>"]);
  await expectAccessible(page);

  await press(page, "Start");
  await expect(page.locator(".card.waiting")).toHaveCount(12);
  await press(page, "Next →");
  await press(page, "Finish branch");
  await expect(page.locator(".story")).toContainText("3 is the best so far for X: α rises");
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowRight");
  await expect(page.locator(".story")).toContainText("pruned, since α 3 ≥ β 2");
});

test("plain minimax at depth 6 opens on demand", async ({ page }) => {
  await draw(page, `${CONNECT_4} (setq *max-depth* 6)`, "(minimax *start* 0 'x)");
  await expect(page.locator(".summary")).toContainText("117,649 without");
  await expect(page.locator(".card")).toHaveCount(1 + 6 * 7);
  await page.locator(".card").nth(1).click();
  await expect(page.locator(".card")).toHaveCount(1 + 7 * 7);
});

test("a tree past the limit says what it left out, on the array board", async ({ page }) => {
  const setting = `(load 'minimax) (load 'c4-array) (setq *max-depth* 3)
    (load 'explain) (setq *search-picture-most-nodes* 100)`;
  await draw(page, setting, "(minimax *start* 0 'x)");
  await expect(page.locator(".summary")).toContainText("more than 2 moves ahead are left out");
  await expect(page.locator(".card .board")).toHaveCount(1 + 2 * 7);
});

test("hill climbing shows where it is stuck, and best-first search its path", async ({ page }) => {
  await draw(page, HANOI, "(steepest-ascent-hill-climbing-search *start-state* *operators*)");
  await expect(page.locator(".stuck .top b")).toHaveText(["2", "2", "3", "3"]);
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  await draw(page, HANOI, "(best-first-graph-search *start-state* *operators*)");
  await expect(page.locator(".summary")).toContainText("by a path of 9 moves");
  await expect(page.locator(".card.best")).toHaveCount(10);
});

test("a rating is drawn against depth, with names as text", async ({ page }) => {
  write("<b>.lisp", "(defun static (board player) 0)");
  courselisp("arena", "--perfect", "<b>.lisp", "q1.lisp", "--depths", "1,2", "--html", "r.html");
  await open(page, "r.html");
  await expect(page.locator(".legend span")).toHaveText(["q1.lisp", "<b>.lisp"]);
  await expect(page.locator("figure .marker")).toHaveCount(8);
  await expectAccessible(page);
});

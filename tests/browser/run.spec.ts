// The pages of `draw-run`, and of `draw-search` for a student's search.

import { expect, type Page, test } from "@playwright/test";

import { courselisp, expectAccessible, open, write } from "./workspace";

const PROGRAM = `
(defun len (l) (if (null l) 0 (+ 1 (len (cdr l)))))
(defun fib (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(defun join (a b) (princ "<b>é</b>") (nconc a b) a)
(defun children (tree) tree)
(defun negamax (tree alpha beta)
  (if (atom tree) tree
      (dolist (child (children tree) alpha)
        (setq alpha (max alpha (- (negamax child (- beta) (- alpha)))))
        (when (>= alpha beta) (return alpha)))))`;

async function draw(page: Page, drawing: string) {
  write("main.lisp", `${PROGRAM} (load 'explain) (ignore-errors ${drawing})`);
  courselisp("main.lisp");
  page.on("pageerror", (error) => expect(error).toBeUndefined());
  await open(page, "page.html");
}

const drawRun = (page: Page, form: string) => draw(page, `(draw-run "page.html" ${form})`);

async function stepUntil(page: Page, story: string) {
  for (let step = 0; step < 100; step++) {
    if ((await page.locator(".story").textContent())?.includes(story)) return;
    await page.keyboard.press("ArrowRight");
  }
  throw new Error(`No step says ${story}`);
}

test("a recursion shows what is waiting, forwards and backwards", async ({ page }) => {
  await drawRun(page, "(len '(a b))");
  await stepUntil(page, "(LEN NIL) returns 0");
  await expect(page.locator(".waiting-forms")).toHaveText("(+ 1 (+ 1 0))");
  await page.keyboard.press("ArrowRight");
  await expect(page.locator(".story")).toHaveText("(+ 1 0) gives 1.");
  await expect(page.locator(".source mark")).toHaveText("(+ 1 (len (cdr l)))");
  // The second call's L is the tail of the first's.
  await expect(page.locator(".arrow.shared")).toHaveCount(1);
  await expectAccessible(page);
  await page.keyboard.press("ArrowLeft");
  await expect(page.locator(".story")).toContainText("(LEN NIL) returns 0");
});

test("a change in place is marked, and a box leads to the step that made it", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await drawRun(page, "(join (list 1 2) (cons 3 4))");
  await expect(page.locator(".output")).toHaveText("");
  await stepUntil(page, "(nconc '(1 2) '(3 . 4)) gives (1 2 3 . 4). ✎ 1 object changed");
  await expect(page.locator(".box.changed")).toHaveCount(1);
  await expect(page.locator(".output")).toHaveText("<b>é</b>");
  await expectAccessible(page);
  await page.getByRole("link", { name: /^\(3 \. 4\), from/ }).press("Enter");
  await expect(page.locator(".story")).toHaveText("(cons 3 4) gives (3 . 4).");
});

test("rows that are one list are not drawn as a board", async ({ page }) => {
  await drawRun(page, "(make-list 3 :initial-element (list 0 0 0))");
  await page.keyboard.press("End");
  await expect(page.locator(".arrow.shared")).toHaveCount(2);
  await drawRun(page, "(loop repeat 3 collect (list 0 0 0))");
  await page.keyboard.press("End");
  await expect(page.locator(".arrow")).toHaveCount(1);
});

test("repeated calls are pointed out, and a long run opens on demand", async ({ page }) => {
  await drawRun(page, "(fib 5)");
  await page.keyboard.press("End");
  await expect(page.locator(".card.repeated")).toHaveCount(15 - 6);
  await drawRun(page, "(fib 24)");
  await expect(page.locator(".summary").first()).toContainText("only its calls are kept");
  await expect(page.locator(".card")).toHaveCount(3);
  await page.locator(".card").nth(1).click();
  await expect(page.locator(".card")).toHaveCount(5);
});

test("a run that fails opens at its error", async ({ page }) => {
  await drawRun(page, "(len '(a . b))");
  await expect(page.locator(".story")).toContainText("The run stops here");
  await expect(page.locator(".source mark")).toHaveText("(cdr l)");
});

test("a student's alpha-beta shows its results and what it pruned", async ({ page }) => {
  const search = "(negamax '((3 12 8) (2 4 6) (14 5 2)) -99 99)";
  await draw(page, `(draw-search "page.html" ${search} :successors 'children)`);
  await expect(page.locator(".story")).toHaveText("#1 returns 3. Its calls gave -3, -2, -2.");
  await expect(page.locator(".rows .pruned pre")).toHaveText(["4", "6"]);
  await expect(page.locator(".counts tr").nth(3).locator("td")).toHaveText([
    "9",
    "7",
    "0",
    "0",
    "9",
  ]);
  await expectAccessible(page);
  await page.keyboard.press("Home");
  await expect(page.locator(".story")).toContainText("with alpha -99, beta 99");
});

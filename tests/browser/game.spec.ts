// The board shows the game that is in play, whatever else the student does meanwhile.

import { expect, test } from "@playwright/test";

import { solution, Student } from "./student";

const STUB = "(defun static (board player) (declare (ignore board player)) 0)";

async function move(student: Student, column: number) {
  await expect(student.column(column)).toBeEnabled();
  await student.column(column).press(`${column}`);
}

test("the pane names the opponent of the game in play, and shows its position", async ({
  page,
}) => {
  const [student, opponent] = [await Student.arrive(page), page.locator("#game-opponent")];
  await student.press("Play Connect-4");
  await expect(opponent).toHaveText("Against the model, at depth 4.");
  await student.type(":quit");
  await student.write("(defun static (board player) (print-board board) (if player 0 1))");
  await student.type("(load 'minimax) (load 'connect-4) (load 'q1) (setq *max-depth* 2) (play)");
  await expect(opponent).toHaveText("Against the STATIC of your q1.lisp, at depth 2.");
  await move(student, 0);
  await expect(student.column(0)).toBeEnabled();
  await student.press("Why?");
  await expect(page.locator("#picture-name")).toHaveText("The search behind the machine's move 1");
  await expect(page.locator("#board .piece")).toHaveCount(2);
  await move(student, 0);
  await expect(page.locator("#picture-news")).toHaveText("Out of date: the game has moved on.");
});

test("a double-click is one game or one move, and a new game replaces the old", async ({
  page,
}) => {
  const student = await Student.arrive(page);
  await page.getByRole("button", { name: "Play Connect-4" }).dblclick();
  await page.getByLabel("Depth", { exact: false }).first().selectOption("1");
  await student.press("New game");
  await expect(page.locator("#game-opponent")).toContainText("depth 1");
  await student.column(3).dblclick({ delay: 100 });
  await expect(student.status).toContainText("Your move");
  await expect(page.locator("#board .piece")).toHaveCount(2);

  await student.write("(defun static (board player) (sleep 1) (if (and board player) 0 1))");
  await student.press("New game");
  await move(student, 0);
  await expect(student.status).toContainText("thinking");
  await page.getByLabel("Against").selectOption("The model");
  await student.press("New game");
  await expect(page.locator("#game-opponent")).toContainText("the model");
  await expect(page.locator("#board .piece")).toHaveCount(0);
  await student.type(":quit");
  await expect(page.locator("#status")).toHaveText("Ready");
});

test("a game goes on after a file is loaded or a form is run", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.press("Play Connect-4");
  await move(student, 3);
  await student.sees("587 Your move: ");
  await student.press("q2.lisp");
  await student.write("(print 'loaded) (car 1)");
  await student.column(1).press("ControlOrMeta+s");
  await student.sees(/LOADED.*not a list.*587 Your move: $/s);
  await student.type("(* 6 7)");
  await student.sees(/42\n.*587 Your move: $/s);
  await move(student, 3);
  await expect(page.locator("#board .piece")).toHaveCount(4);
  await expect(student.log).not.toContainText("abandoned");
});

test("a lost game can be explained and taken back", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write(solution("q1.lisp"));
  await student.press("Play Connect-4");
  for (let turn = 0; (await student.status.textContent()) !== "The machine wins."; turn++) {
    await move(student, [0, 6][turn % 2]);
    await expect(page.locator("#board .piece")).toHaveCount(2 * turn + 2);
  }
  await student.press("Why?");
  await expect(student.status).toContainText("The machine chose column");
  await student.press("Take back");
  await expect(student.status).toContainText("Your move");
  await expect(page.locator(".piece.wins")).toHaveCount(0);
});

test("a static that fails is shown with its line, and can be mended mid-game", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write("\n(defun static (board player)\n  (when (null board) player))");
  await student.press("Play Connect-4");
  await move(student, 3);
  await expect(page.locator("#game-fault")).toContainText(/STATIC .* returned NIL.*q1.lisp:2/s);
  await expect(student.log.locator(".headline").last()).toBeInViewport();
  await student.write(STUB);
  await student.press("Load file");
  await student.press("Go on with the game");
  await expect(page.locator("#board .piece")).toHaveCount(2);
});

test("on a phone, what an action opens comes into view", async ({ page }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  const student = await Student.arrive(page);
  await student.press("Play Connect-4");
  await move(student, 3);
  await student.sees("587 Your move: ");
  await student.press("Why?");
  await expect(page.locator("iframe")).toBeInViewport({ ratio: 0.7 });
  await student.press("Close");
  await expect(page.getByRole("button", { name: "Why?" })).toBeInViewport();
  await page.getByLabel("Colours").selectOption("Dark");
  await student.press("Why?");
  await expect(page.frameLocator("iframe").locator("body")).toHaveCSS(
    "background-color",
    "rgb(22, 24, 29)",
  );
});

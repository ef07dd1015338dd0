// Entering marks in the report of `courselisp mark`.

import { expect, type Page, test } from "@playwright/test";

import { courselisp, expectAccessible, open, path, write } from "./workspace";

const mark = () =>
  courselisp("mark", "s.transcript", "class", "--manual", "hand.csv", "--html", "marks.html");

async function enter(page: Page, ...entries: string[]) {
  for (const entry of entries) {
    await page.keyboard.type(entry);
    await page.keyboard.press("Enter");
  }
}

test.beforeEach(async ({ page }) => {
  const parts = ";;; part f: 2 marks\n> (f)\n1\n;;; part style: 3 marks, by hand\n";
  write("s.transcript", `;;; submit a.lisp\n> (load 'a)\n${parts}`);
  write("class/Zoé/a.lisp", ";;; <img src=x onerror=alert(1)>\n(defun f () 2)");
  write("class/b/a.lisp", "(defun f () 1)");
  write("hand.csv", "submission;tutor;style\ngone;kept;1\n");
  mark();
  await open(page, "marks.html");
  await page.keyboard.press("Alt+ArrowDown");
});

test("marks typed from the keyboard come back through the saved sheet", async ({ page }) => {
  await expectAccessible(page);
  await expect(page.locator("img")).toHaveCount(0);
  await page.getByLabel("f", { exact: true }).first().fill("1");
  await enter(page, "", "Right on paper");
  await page.keyboard.press("Alt+ArrowUp");
  await enter(page, "2,5", '=Tidy; "good"', "3", "");
  await expect(page.getByRole("status")).toContainText("2 of 2 marked");
  const download = page.waitForEvent("download");
  await page.keyboard.press("Control+s");
  await (await download).saveAs(path("hand.csv"));
  expect(mark()).toMatch(/Zoé +3\.5 +5 +1 +2\.5 +f: changed by hand.*\nb +5 +5 +2 +3/);
  await page.reload();
  await expect(page.getByLabel("style comment").first()).toHaveValue('=Tidy; "good"');
  await expect(page.locator("#toolbar")).toHaveAttribute("data-sheet", /"gone","kept","1"/);
  await expect(page.getByRole("status")).not.toContainText("Not yet saved");
});

test("a draft survives a reload, and an impossible mark goes no further", async ({ page }) => {
  await enter(page, "1", "", "9");
  await expect(page.getByLabel("style", { exact: true }).last()).toBeFocused();
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  await expect(page.getByLabel("style", { exact: true }).first()).toHaveValue("1");
  await expect(page.getByRole("status")).toContainText("1 of 2 marked. Not yet saved");
});

// The page's prompt, and its editor.

import { expect, test } from "@playwright/test";

import { Student } from "./student";

const BUGGY = `(defun total (items)
  (let ((sum 0))
    (dolist (item items sum)
      (setq sum (+ sum item)))))

(defun main ()
  (total '(1 two)))
`;

test("forms take several lines, and come back from the history after a reload", async ({
  page,
}) => {
  const student = await Student.arrive(page);
  await page.keyboard.type("(defun twice (n)\n(* 2 n))\n");
  await student.sees("[1]> (defun twice (n)\n       (* 2 n))\nTWICE");
  await student.complete("(twi", "(twice");
  await page.keyboard.type(" 21)");
  await expect(page.locator("#input .matched")).toHaveText(["(", ")"]);
  await page.keyboard.press("Enter");
  await student.sees("(twice 21)\n42");
  await student.reload();
  await student.prompt.press("ArrowUp");
  await expect(student.prompt).toHaveText("(twice 21)");
});

test("a program waits for typing, and what it prints is text", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.type('(progn (princ "Name? ") (format t "<b>~a</b>" (read-line)))');
  await expect(page.locator("#status")).toHaveText("Waiting for input");
  await student.type("é (😀");
  await student.sees("Name? é (😀\n<b>é (😀</b>");
  await expect(student.log.locator("b")).toHaveCount(0);
});

test("Stop ends any computation, and keeps the definitions", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.evaluate("(defvar *ring* (let ((cell (list 1))) (nconc cell cell)))");
  for (const form of [
    "(loop)",
    "(loop (print 1))",
    "(loop (princ 1))",
    "(sleep 1000)",
    "(read)",
    "(loop (sort (loop repeat 100000 collect (random 9)) #'<))",
    "(macrolet ((m () (loop))) (m))",
  ]) {
    await student.type(`(progn (print 'go) ${form})`);
    await expect(page.locator("#status")).not.toHaveText("Ready");
    await student.press("Stop");
    await expect(page.locator("#status")).toHaveText("Ready");
    expect(await student.evaluate("(car *ring*)")).toBe("1");
  }
});

test("deep recursion, deep data and deep code are Lisp errors", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.evaluate("(defun down (n) (if (zerop n) 0 (1+ (down (1- n)))))");
  await student.evaluate(
    "(defun nest (n head) (let ((x 1)) (dotimes (i n x) (setq x (list head x)))))",
  );
  expect(await student.evaluate("(down 1000000)")).toBe("1000000");
  expect(await student.evaluate("(equal (nest 500 'a) (nest 500 'a))")).toBe("T");
  for (const form of [
    "(down -1)",
    "(equal (nest 200000 'a) (nest 200000 'a))",
    "(eval (nest 10000 '-))",
    "(typep 1 (nest 100000 'not))",
    "(macrolet ((m () '(list (m)))) (m))",
  ]) {
    const guarded = `(handler-case (eval '${form}) (storage-condition () :refused))`;
    expect(await student.evaluate(guarded)).toBe(":REFUSED");
  }
});

test("a worker that dies or exits is started again, with the files", async ({ page }) => {
  const student = await Student.arrive(page);
  const [worker] = page.workers();
  await student.write("(print 'intact)");
  await worker.evaluate(() => close());
  await expect(student.log).toContainText("has been restarted", { timeout: 20_000 });
  await student.type("(load 'q1)");
  await student.sees("INTACT");
  await student.type("(exit)");
  await student.sees(/a new one has started.*\[1\]> $/s);
});

test("an error links to its place, and its calls open to their variables", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.upload({ "my sums.lisp": BUGGY });
  await student.editor.press("ControlOrMeta+s");
  await student.press("q2.lisp");
  await student.type("(main)");
  await student.press("(TOTAL (1 TWO))");
  await expect(student.log.getByText("SUM = 1\nITEM = TWO")).toBeVisible();
  await student.log.getByRole("link", { name: "my sums.lisp:7:3" }).click();
  await page.keyboard.type("@");
  await expect(student.editor).toContainText("@(total '(1 two))");
});

test("a form that is run from the editor keeps its place, and the stepper marks it", async ({
  page,
}) => {
  const student = await Student.arrive(page);
  await student.write(`;; 😀\n${BUGGY}`);
  await student.editor.getByText("sum item").click();
  await page.keyboard.press("ControlOrMeta+Enter");
  await student.sees("TOTAL\n[2]> ");
  await student.type("(step (total '(1 2)))");
  const mark = page.locator(".current-form");
  while (!(await mark.allTextContents()).join("").startsWith("(+ sum")) {
    await student.press("Clear");
    await student.press("Step in");
    await student.sees("]> ");
  }
  await student.sees("q1.lisp:5:17");
  await student.press("Back");
  await expect(mark.first()).toContainText("(setq sum");
  await student.press("Go on");
  await student.sees(/\n3\n\[3\]> $/);
  await expect(mark).toHaveCount(0);
});

test("Draw shows the run of the last form, and an error has its tried mend", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.type("(defun next (items) (1+ (cdr items)))");
  await student.type("(next '(1 2))");
  await student.sees("Mended:");
  await student.sees("(1+ (car items))");
  await student.press("Draw");
  const picture = page.frameLocator("#picture iframe");
  await expect(picture.locator(".story")).toContainText("(2) is not a number");
  await expect(picture.locator(".source mark")).toHaveText("(1+ (cdr items))");
});

test("the editor indents, completes, explains names and finds mistakes", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write("");
  await student.complete("(defun corner (board)\n(getv", "(getval");
  await page.keyboard.type(" board 0\n(lenght board)))");
  await expect(student.editor.locator(".cm-line")).toHaveText([
    /^\(defun/,
    /^ {2}\(getval board 0$/,
    /^ {10}\(lenght/,
  ]);
  await expect(page.getByRole("list", { name: "Findings" })).toContainText(
    /Line 3.*LENGHT.*length/is,
  );
  await student.editor.getByText("defun").hover();
  await expect(page.locator(".cm-tooltip .entry")).toContainText("(defun name");
  await student.write("(defmacro forever () (loop))\n(forever)");
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("does not finish", {
    timeout: 20_000,
  });
});

test("a stopped program takes neither the editor nor a second click", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write(BUGGY + "\n".repeat(200));
  await student.press("Load file");
  await student.type("(step (total '(1 2)))");
  await student.press("Step in");
  await student.press("q2.lisp");
  await student.write("(print 'here)");
  await page.keyboard.press("ControlOrMeta+s");
  await student.sees("HERE");
  await page.keyboard.type(" ");
  await expect(page.locator("#file-name")).toHaveText("q2.lisp");
  await page.getByRole("button", { name: "Go on" }).dblclick({ delay: 100 });
  await student.sees(/HERE.*\n3\n\[3\]> $/s);
});

test("each file keeps its scroll, and the prompt indents every line", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write(`${";\n".repeat(300)}(last)`);
  await student.press("q2.lisp");
  await student.press("q1.lisp");
  await expect(student.editor.getByText("last")).toBeInViewport();
  await student.prompt.pressSequentially("(defun f (n)\n(if n\n1\n2))\n");
  await student.sees("(if n\n           1\n           2))");
});

test("unit tests run at the prompt", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.type("(5am:test sums (5am:is (= 5 (+ 2 2))))");
  await student.type("(5am:run!)");
  await student.sees(/Expected: 5\s+Actual: +4/);
});

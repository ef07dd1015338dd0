// Nothing is lost: the page's storage, and files on their way in and out.

import { expect, type Page, test } from "@playwright/test";
import { readFileSync } from "node:fs";

import { publish, serve, Student } from "./student";
import { courselisp, path, project, write } from "./workspace";

async function download(page: Page, action: () => Promise<void>, name: string) {
  const started = page.waitForEvent("download");
  await action();
  await (await started).saveAs(path(name));
  return readFileSync(path(name));
}

/** Puts the general page's storage back to the sample of format 1. */
async function storeSample(page: Page) {
  const sample = JSON.parse(readFileSync(project("tests/samples/browser-storage.json"), "utf8"));
  await page.evaluate(async (stores: Record<string, { contents?: unknown }[]>) => {
    await new Promise((resolve) => (indexedDB.deleteDatabase("courselisp").onsuccess = resolve));
    const request = indexedDB.open("courselisp", 1);
    request.onupgradeneeded = () => {
      for (const [name, records] of Object.entries(stores)) {
        const store = request.result.createObjectStore(name, { keyPath: "id" });
        for (const record of records)
          store.put(
            Array.isArray(record.contents)
              ? { ...record, contents: new Uint8Array(record.contents) }
              : record,
          );
      }
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    request.result.close();
  }, sample);
}

test("work survives a reload, a crash and a second tab", async ({ page, context }) => {
  const student = await Student.arrive(page);
  await student.write("(first)");
  await student.reload();
  await expect(student.editor).toHaveText("(first)");

  const other = await Student.arrive(await context.newPage());
  await other.write("(second)");
  await expect(student.editor).toHaveText("(second)");
  await student.press("q2.lisp");
  await student.write("(third)");
  await other.press("q2.lisp");
  await expect(other.editor).toHaveText("(third)");
  // A page that is closed like this gets no chance to save, as in a crash.
  await Promise.all([page.close(), other.page.close()]);

  const later = await Student.arrive(await context.newPage());
  await expect(later.editor).toHaveText("(third)");
  await later.press("q1.lisp");
  await expect(later.editor).toHaveText("(second)");
});

test("storage at format 1 opens whole", async ({ page }) => {
  const student = await Student.arrive(page);
  await storeSample(page);
  await student.reload();
  await expect(student.editor).toHaveText(";;; café(print 2)");
  await expect(page.getByLabel("Colours")).toHaveValue("dark");
  await expect(page.getByRole("button", { name: "hanoi.lisp" })).toBeHidden();
  await student.prompt.press("ArrowUp");
  await expect(student.prompt).toHaveText("(load 'notes)");
  const stream = `(in "data/bytes.bin" :element-type '(unsigned-byte 8))`;
  const form = `(with-open-file ${stream} (list (read-byte in) (read-byte in)))`;
  expect(await student.evaluate(form)).toBe("(0 255)");
  await student.choose("Earlier versions");
  await page.getByRole("dialog").getByRole("combobox").selectOption({ index: 1 });
  await student.press("Restore");
  await expect(student.editor).toHaveText("(print 1)");
});

test("a browser that refuses storage is named, and work can still be had", async ({ page }) => {
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("denied", "SecurityError");
    };
  });
  const student = await Student.arrive(page);
  await expect(page.getByRole("alert")).toContainText("not being saved");
  await student.write("(print 'kept)");
  expect(await student.evaluate("(load 'q1)")).toContain("KEPT");
  expect((await download(page, () => student.choose("Download"), "q1.lisp")).toString()).toBe(
    "(print 'kept)",
  );
});

test("deleting and overwriting can be undone, by whatever they were done", async ({ page }) => {
  const student = await Student.arrive(page);
  await student.write("(mine)");
  await student.upload({ "q1.lisp": "(uploaded)" }, "Replace it");
  await expect(page.locator("#toast")).toContainText("Replaced q1.lisp");
  await student.press("Undo");
  await expect(student.editor).toHaveText("(mine)");

  await student.choose("Delete");
  await student.reload();
  await page.getByText("Deleted files").click();
  await student.press("q1.lisp");
  await student.press("Restore");
  await expect(student.editor).toHaveText("(mine)");

  await student.type(`(with-open-file (out "q1.lisp" :direction :output) (print 'clobbered out))`);
  await expect(student.editor).toHaveText("CLOBBERED");
  await student.choose("Earlier versions");
  await page.getByRole("dialog").getByRole("combobox").selectOption({ index: 1 });
  await student.press("Restore");
  await expect(student.editor).toHaveText("(mine)");
});

test("a dribble is one of the files, and replays at the command line", async ({ page }) => {
  const student = await Student.arrive(page);
  for (const form of ['(dribble "s.transcript")', "(+ 1 2)", "(car 1)", "(dribble)"])
    await student.evaluate(form);
  await student.press("s.transcript");
  await download(page, () => student.choose("Download"), "s.transcript");
  expect(courselisp("test", "s.transcript")).toContain("2 passed, 0 failed");
});

test("files go in however they were saved, and the zip is ready to mark", async ({
  page,
  browser,
}) => {
  const student = await Student.arrive(page);
  const q2 = `;; café\n${readFileSync(project("lisp/q2.lisp"), "utf8")}`;
  const report = Buffer.from("%PDF-1.4\n\xff\x00\r\n", "latin1");
  await student.upload({
    "q2.lisp": Buffer.from(`\ufeff${q2.replaceAll("\n", "\r\n")}`, "utf16le"),
    "report.pdf": report,
    "bad.zip": "PK nonsense",
  });
  await expect(page.locator("#toast")).toContainText("Left out bad.zip: not a readable zip");
  const zip = await download(page, () => student.press("Download zip"), "work.zip");
  expect(courselisp("mark", "q2", "work.zip")).toMatch(/work +15 +15/);

  const other = await Student.arrive(await browser.newPage());
  const dataTransfer = await other.page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "work.zip"));
      return transfer;
    },
    [...zip],
  );
  await other.editor.dispatchEvent("drop", { dataTransfer });
  await other.press("report.pdf");
  expect(await download(other.page, () => other.choose("Download"), "report.pdf")).toEqual(report);
  await other.press("q2.lisp");
  expect((await download(other.page, () => other.choose("Download"), "q2.lisp")).toString()).toBe(
    q2,
  );
});

test("each course keeps its own files, through a new edition", async ({ page, context }) => {
  const [first, second] = [publish("Search"), publish("Logic")];
  const student = await Student.arrive(page, first);
  await student.write("(search)");
  const other = await Student.arrive(await context.newPage(), second);
  await expect(other.editor).toHaveText(";;; Logic");
  await other.write("(logic)");
  publish("Search", ";;; A new edition");
  await student.reload();
  await expect(student.editor).toHaveText("(search)");
});

test("a course gets files of format 1 only when asked, with their history", async ({ page }) => {
  const student = await Student.arrive(page, publish("Search"));
  await storeSample(page);
  await student.reload();
  await expect(page.locator("#own-files li")).toHaveText(["hw1.lisp"]);
  await student.press("Choose them");
  await page.getByRole("checkbox", { name: "notes.lisp" }).check();
  await student.press("Copy them");
  await expect(page.locator("#own-files li")).toHaveText(["hw1.lisp", "notes.lisp"]);
  await student.reload();
  await student.press("notes.lisp");
  await student.choose("Earlier versions");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveCount(2);
});

test("work that is only in the browser is named until it is downloaded", async ({ page }) => {
  await page.addInitScript(() =>
    Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." }),
  );
  const student = await Student.arrive(page);
  await student.write("(new)");
  await expect(page.locator("#keeping")).toContainText("Only in this browser: q1.lisp");
  await expect(page.locator("#fragile")).toContainText("stay away for a week");
  await download(page, () => student.press("Download my work"), "work.zip");
  await expect(page.locator("#fragile")).toBeHidden();
  await expect(page.locator("#keeping")).toBeEmpty();
});

test("the files can live in a folder, which an editor may change too", async ({ page }) => {
  await page.addInitScript(
    () => (window.showDirectoryPicker = () => navigator.storage.getDirectory()),
  );
  const student = await Student.arrive(page, await serve());
  const onDisk = (name: string, text?: string) =>
    page
      .evaluate(
        async ({ name, text }) => {
          const handle = await (
            await navigator.storage.getDirectory()
          ).getFileHandle(name, { create: text !== undefined });
          const stream = text === undefined ? null : await handle.createWritable();
          await stream?.write(text!).then(() => stream.close());
          return (await handle.getFile()).text();
        },
        { name, text },
      )
      .catch(() => null);
  await onDisk("q1.lisp", "(older)");
  await onDisk("q2.lisp", "(from-the-editor)");
  await student.write("(later)");
  await student.press("Keep in a folder");
  await expect.poll(() => onDisk("q1.lisp")).toBe("(later)");
  await student.choose("Earlier versions");
  await page.getByRole("dialog").getByRole("combobox").selectOption({ index: 1 });
  await expect(page.locator("#version-text")).toHaveText("(older)");
  await student.press("Cancel");
  await student.press("q2.lisp");
  await expect(student.editor).toHaveText("(from-the-editor)");
  await onDisk("q2.lisp", "(again)");
  await expect(student.editor).toHaveText("(again)");
  await student.choose("Delete");
  await expect.poll(() => onDisk("q2.lisp")).toBeNull();
});

test("where the page cannot run, it says what to do", async ({ page }) => {
  await page.goto(await serve(undefined, { "Content-Security-Policy": "worker-src 'none'" }));
  await expect(page.getByRole("log")).toContainText("Download this file");
  write("frame.html", `<iframe src="${await serve()}" style="width: 99vw; height: 95vh"></iframe>`);
  await page.goto(await serve(path("frame.html")));
  await expect(page.frameLocator("iframe").getByRole("log")).toContainText("[1]>");
  await page.frameLocator("iframe").getByLabel("Editor").press("x");
  await expect(page.frameLocator("iframe").locator("#fragile")).toContainText(
    "another site's page",
  );
  await page.addInitScript(() => (CSS.supports = () => false));
  await page.goto(await serve());
  await expect(page.getByText("too old")).toBeVisible();
});

test("a cursor and its undoing follow what another tab does", async ({ page, context }) => {
  const student = await Student.arrive(page);
  await student.write("(one)");
  const other = await Student.arrive(await context.newPage());
  await other.editor.press("ControlOrMeta+Home");
  await other.page.keyboard.insertText("(zero) ");
  await expect(student.editor).toHaveText("(zero) (one)");
  await other.choose("Rename");
  await other.page.getByLabel("Name", { exact: true }).fill("mine.lisp");
  await other.press("OK");
  await expect(page.locator("#file-name")).toHaveText("mine.lisp");
  await page.waitForTimeout(600);
  await page.keyboard.insertText(" (two)");
  await expect(other.editor).toHaveText("(zero) (one) (two)");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(other.editor).toHaveText("(zero) (one)");
  await student.choose("Earlier versions");
  await expect(page.getByRole("dialog").getByRole("option").last()).toContainText("typed");
  await expect(page.locator("#deleted")).toBeHidden();
});

test("adding files discards no work", async ({ page }) => {
  const student = await Student.arrive(page);
  const names = page.locator("#own-files li");
  const starters = await download(page, () => student.press("Download zip"), "starters.zip");
  await student.write("(mine)");
  await student.upload({ "starters.zip": starters, "Q2.lisp": "(second)" });
  await expect(names).toHaveCount(4);
  await expect(student.editor).toHaveText("(second)");
  await student.editor.press("x");
  await expect(page.getByRole("button", { name: "Undo" })).toBeHidden();
  await student.upload({ "q1.lisp": "(theirs)" }, "Keep both");
  await expect(names.last()).toHaveText("q1 (2).lisp");
  await student.upload({ "q1.lisp": "{\\rtf1 (theirs)}" }, "Replace it");
  await student.press("Undo");
  await student.editor.press("ControlOrMeta+End");
  await page.keyboard.insertText(" (print 'real)");
  await expect(student.editor).toHaveText("(mine) (print 'real)");
  await student.upload({ sol: "(print 'other)", "sol.lisp": "(print 'real)" });
  await student.press("Load file");
  await student.sees("REAL");
});

// Nothing is lost: the page's storage, and files on their way in and out.

import { expect, type Page, test } from "@playwright/test";
import { readFileSync } from "node:fs";

import { Student } from "./student";
import { courselisp, path, project } from "./workspace";

async function download(page: Page, action: () => Promise<void>, name: string) {
  const started = page.waitForEvent("download");
  await action();
  await (await started).saveAs(path(name));
  return readFileSync(path(name));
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
  const sample = JSON.parse(readFileSync(project("tests/samples/browser-storage.json"), "utf8"));
  await page.evaluate(async (stores: Record<string, { contents?: unknown }[]>) => {
    await new Promise((resolve) => (indexedDB.deleteDatabase("courselisp").onsuccess = resolve));
    const request = indexedDB.open("courselisp", 1);
    request.onupgradeneeded = () => {
      for (const [name, records] of Object.entries(stores)) {
        const store = request.result.createObjectStore(name, { keyPath: "id" });
        for (const own of records)
          store.put(
            Array.isArray(own.contents) ? { ...own, contents: new Uint8Array(own.contents) } : own,
          );
      }
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    request.result.close();
  }, sample);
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
  await student.upload({ "q1.lisp": "(uploaded)" });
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

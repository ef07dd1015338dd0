// The browser page, as a student uses it.

import { expect, type Page } from "@playwright/test";
import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";

import { courselisp, path, project, write } from "./workspace";

export const PAGE = project("target/web/index.html");

export const solution = (name: string) => readFileSync(project(`lisp/${name}`), "utf8");

/** Writes the page of a course with one assignment, in `hw1.lisp`, and returns its address. */
export function publish(course: string, starter = `;;; ${course}`) {
  write(
    `${course}/hw1/scheme.transcript`,
    ";;; @submit hw1.lisp\n> (load 'hw1)\n;;; @part a: 1 mark\n> (f)\n1",
  );
  write(`${course}/hw1/handout/hw1.lisp`, starter);
  copyFileSync(PAGE, path(`${course}.html`));
  courselisp("course", "page", `${course}.html`, "--with", `${course}/hw1`, "--title", course);
  return pathToFileURL(path(`${course}.html`)).href;
}

/** Serves a file at every address, and returns one of them. */
export async function serve(file = PAGE, headers: Record<string, string> = {}) {
  const server = createServer((_, response) =>
    response.writeHead(200, { "Content-Type": "text/html", ...headers }).end(readFileSync(file)),
  );
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve).unref());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

export class Student {
  readonly log;
  readonly prompt;
  readonly editor;

  constructor(readonly page: Page) {
    this.log = page.getByRole("log");
    this.prompt = page.getByLabel("Prompt");
    this.editor = page.getByLabel("Editor");
  }

  static async arrive(page: Page, address = pathToFileURL(PAGE).href) {
    const student = new Student(page);
    page.on("pageerror", (error) => expect(error).toBeUndefined());
    await page.goto(address);
    await student.sees("[1]> ");
    return student;
  }

  async reload() {
    await this.page.reload();
    await this.sees("[1]> ");
  }

  async type(text: string) {
    await this.prompt.fill(text);
    await this.prompt.press("Enter");
  }

  async complete(start: string, whole: string) {
    await this.page.keyboard.type(start);
    await this.page.keyboard.press("Tab");
    await expect(this.page.locator(":focus")).toContainText(whole);
  }

  sees(text: string | RegExp) {
    return expect(this.log).toContainText(text);
  }

  /** Types a form, and returns what comes before the next prompt. */
  async evaluate(form: string) {
    await this.press("Clear");
    await this.type(form);
    await expect.poll(() => this.log.textContent()).toMatch(/\n[^\n]*\[\d+\]> $/);
    return (await this.log.textContent())!.replace(/^.*\n/, "").replace(/\n.*$/, "");
  }

  press(name: string) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  column(number: number) {
    return this.page.getByRole("button", { name: `Column ${number}` });
  }

  tab(name: string) {
    return this.page.getByRole("tab", { name }).click();
  }

  get status() {
    return this.page.getByRole("tabpanel").getByRole("status");
  }

  async choose(item: string) {
    await this.press("File ▾");
    await this.press(item);
  }

  /** `answer` is for the question that a clash of names brings up. */
  async upload(files: Record<string, string | Buffer>, answer?: string) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.press("Add files");
    const uploads = Object.entries(files).map(([name, contents]) => ({
      name,
      mimeType: "",
      buffer: Buffer.from(contents),
    }));
    await (await chooser).setFiles(uploads);
    if (answer) await this.press(answer);
    await expect(this.page.locator("#toast")).toContainText("Added");
  }

  /** Replaces the text of the open file. */
  async write(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }
}

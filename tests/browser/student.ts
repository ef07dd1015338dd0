// The browser page, as a student uses it.

import { expect, type Page } from "@playwright/test";
import { pathToFileURL } from "node:url";

import { project } from "./workspace";

export const PAGE = project("target/web/index.html");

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

  async choose(item: string) {
    await this.press("File ▾");
    await this.press(item);
  }

  async upload(files: Record<string, string | Buffer>) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.press("Add files");
    const uploads = Object.entries(files).map(([name, contents]) => ({
      name,
      mimeType: "",
      buffer: Buffer.from(contents),
    }));
    await (await chooser).setFiles(uploads);
    await expect(this.page.locator("#toast")).toContainText("Added");
  }

  /** Replaces the text of the open file. */
  async write(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }
}

// Brings in work from the general page's storage, which every course on a site once shared.
//
// Nothing there says which course a file is for, so the student does. It is copied, and so is still
// there for any other course.

import { announce, ask, byId, countOf, html, onClick } from "../dom";
import type { Workbench } from "../workbench";
import { Storage, type Version } from "./storage";

const LONGEST_PREVIEW = 400;

export async function offerEarlierWork(bench: Workbench): Promise<void> {
  const { edition, settings } = bench;
  if (edition.id === null) return;
  const general = new Storage(null);
  await general.open();
  const versions = (await general.all("versions")).sort((a, b) => a.time - b.time);
  const latest = new Map(
    versions.filter(({ contents }) => contents !== null).map((version) => [version.name, version]),
  );
  if (latest.size === 0) return;
  byId("earlier-work").hidden = false;
  byId("earlier").hidden = settings.get("earlier") !== undefined;
  const settle = (): void => {
    settings.set("earlier", "offered");
    byId("earlier").hidden = true;
  };
  onClick("ignore-earlier", settle);
  for (const id of ["choose-earlier", "earlier-work"])
    onClick(id, async () => {
      const names = await choose([...latest.values()]);
      if (names.length === 0) return;
      bench.files.add(versions.filter(({ name }) => names.includes(name)));
      bench.storage.write("history", await general.all("history"));
      settle();
      const older = names.filter((name) => bench.files.time(name) > (latest.get(name)?.time ?? 0));
      const rest =
        older.length > 0 ? ` For ${older.join(", ")}, see Earlier versions or Deleted files.` : "";
      announce(`Copied ${countOf(names.length, "file")}, with the history.${rest}`);
    });
}

async function choose(versions: Version[]): Promise<string[]> {
  const row = ({ name, time, contents }: Version): HTMLElement => {
    const box = html("input", { type: "checkbox", value: name });
    const date = html("span", { class: "quiet" }, ` ${new Date(time).toLocaleString()}`);
    const start = typeof contents === "string" ? contents.slice(0, LONGEST_PREVIEW) : "";
    return html(
      "div",
      {},
      html("label", {}, box, " ", html("b", {}, name), date),
      html("pre", {}, start),
    );
  };
  const list = html("div", { class: "choices" }, ...versions.map(row));
  if (!(await ask("Which files are for this course?", [list], ["Copy them"]))) return [];
  return [...list.querySelectorAll<HTMLInputElement>(":checked")].map(({ value }) => value);
}

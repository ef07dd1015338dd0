// "Check my work": the assignment's public checks, part by part.

import { button, byId, countOf, html, onClick, reveal, setOptions } from "../dom";
import type { Editor } from "../editing/editor";
import type { PartMarks } from "../interpreter/messages";
import type { Workbench } from "../workbench";
import { drawDifference, drawLoading } from "./differences";
import { Job } from "./job";
import type { Tabs } from "./tabs";

const isWhole = (part: PartMarks): boolean =>
  !part.isHidden && !part.isByHand && part.unchecked === 0;
const isRun = (part: PartMarks): boolean => !part.isHidden && part.examples > 0;
const passes = (part: PartMarks): boolean => part.passes === part.examples && !part.forfeits;

export class Checker {
  private job: Job;
  private choice = byId<HTMLSelectElement>("scheme");

  constructor(
    private bench: Workbench,
    private editor: Editor,
    tabs: Tabs,
  ) {
    const { checks } = bench.edition;
    this.job = new Job("check", bench);
    const labels = checks.map(({ name, submitted }, index): [string, string] => [
      `${index}`,
      `${name}: ${submitted.join(", ")}`,
    ]);
    setOptions(this.choice, labels, "0");
    editor.opened.listen((name) => {
      const index = checks.findIndex(({ submitted }) => submitted.includes(name));
      if (index >= 0 && !checks[this.choice.selectedIndex].submitted.includes(name))
        this.choice.selectedIndex = index;
    });
    onClick("check", () => {
      tabs.bring("check");
      return this.job.run(() => this.check());
    });
    onClick("check-start", () => this.job.run(() => this.check()));
  }

  private async check(): Promise<string> {
    const checks = this.bench.edition.checks[this.choice.selectedIndex];
    byId("marks").replaceChildren();
    this.job.say("Checking…");
    const marks = await this.job.helper.ask("mark", { files: this.bench.files.all(), checks });
    const firstFault = marks.parts.find((part) => isRun(part) && !passes(part));
    byId("marks").replaceChildren(
      ...marks.notes.map((note) => html("p", { class: "note" }, note)),
      ...drawLoading(marks.loading, this.editor),
      ...marks.parts.map((part) => this.drawPart(part, part === firstFault)),
    );
    return `${checks.name}: ${summary(marks.parts)}`;
  }

  private drawPart(part: PartMarks, isOpen: boolean): HTMLElement {
    const [look, sign] = !isRun(part)
      ? ["unchecked", "–"]
      : passes(part)
        ? ["passed", "✓"]
        : ["failed", "✗"];
    const result = isWhole(part)
      ? `${part.score} / ${part.marks}`
      : isRun(part)
        ? `${part.passes} of ${part.examples} pass, ${part.unchecked} not checked`
        : "not checked";
    const remarks = [
      part.isByHand && "Your teacher marks this part by hand.",
      part.isHidden && "This part is hidden, so its examples are not in this page.",
      !part.isHidden &&
        part.unchecked > 0 &&
        `This page lacks ${countOf(part.unchecked, "example")}, ` +
          "for which it would need the teacher's solution.",
      isRun(part) && passes(part) && "Every example that was checked passes.",
      isRun(part) && part.remarks,
    ];
    return html(
      "details",
      { class: `part ${look}`, ...(isOpen ? { open: "" } : {}) },
      html(
        "summary",
        {},
        html("span", { class: "sign" }, sign),
        html("b", {}, part.name),
        " ",
        html("span", {}, result),
      ),
      ...remarks.map((remark) => remark && html("p", {}, remark)),
      ...part.failures.flatMap(({ report, forms }) => [
        drawDifference(report, this.editor),
        button(
          "Run it at the prompt",
          () => (this.bench.session.run(forms), reveal(byId("console"))),
        ),
      ]),
    );
  }
}

function summary(parts: PartMarks[]): string {
  const sum = (figure: (part: PartMarks) => number): number =>
    Number(parts.reduce((total, part) => total + figure(part), 0).toFixed(2));
  if (parts.every(isWhole))
    return `${sum((part) => part.score)} of ${sum((part) => part.marks)} marks.`;
  const run = parts.filter(isRun);
  const share = `${run.filter(passes).length} of ${countOf(run.length, "part")}`;
  return `${share} pass, as far as this page can check them.`;
}

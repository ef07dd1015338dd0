// Entering marks in the report, and saving them as the sheet of marks by hand.

/** @typedef {{ rows: string[][], top: number, delimiter: string, name: string }} Sheet */
/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T[]}
 */
function all(parent, selector, kind) {
  const found = [...parent.querySelectorAll(selector)];
  return found.flatMap((element) => (element instanceof kind ? [element] : []));
}

const [toolbar] = all(document, "#toolbar", HTMLElement);
const [progress] = all(document, "#progress", HTMLElement);
const students = all(document, ".student", HTMLDetailsElement);
/** @type {Sheet} */
const sheet = JSON.parse(toolbar.dataset.sheet ?? "");
let hasUnsavedMarks = false;
let keepsDrafts = true;

/** @type {(parent: Element) => Field[]} */
const fieldsOf = (parent) => /** @type {Field[]} */ (all(parent, ".entry > *", HTMLElement));

/** @type {(text: string) => number} */
const toNumber = (text) => (/^\d*[.,]?\d+$/.test(text) ? Number(text.replace(",", ".")) : NaN);

// A draft is kept with the text that it was typed over. If the sheet has changed since, it wins.

/** @type {(student: HTMLElement, field: Field) => string} */
const draftKey = (student, field) =>
  ["courselisp marks 1", location.pathname, student.dataset.key, field.dataset.heading].join("\n");

/** @param {() => void} work */
function withStorage(work) {
  try {
    work();
  } catch {
    keepsDrafts = false;
  }
}

/** @type {(student: HTMLElement, field: Field) => void} */
function restoreDraft(student, field) {
  const draft = JSON.parse(localStorage.getItem(draftKey(student, field)) ?? "null");
  if (draft?.over === field.defaultValue) {
    field.value = draft.text;
    hasUnsavedMarks ||= field.value !== field.defaultValue;
  } else if (draft) {
    localStorage.removeItem(draftKey(student, field));
  }
}

/** @type {(student: HTMLElement, field: Field) => void} */
function keepDraft(student, field) {
  const draft = { over: field.defaultValue, text: field.value };
  localStorage.setItem(draftKey(student, field), JSON.stringify(draft));
}

/** @param {HTMLElement} student */
function addUp(student) {
  let [total, isMarked] = [0, true];
  for (const part of all(student, ".part", HTMLElement)) {
    const [mark, comment] = fieldsOf(part);
    const [text, automatic] = [mark.value.trim(), part.dataset.automatic];
    const score = toNumber(text || (automatic ?? ""));
    const isValid = score <= Number(part.dataset.max);
    mark.setCustomValidity(text && !isValid ? `Give a mark from 0 to ${part.dataset.max}.` : "");
    const lacksReason = text && automatic && !comment.value.trim();
    comment.setCustomValidity(lacksReason ? "Give the reason for this change." : "");
    total += isValid ? score : 0;
    isMarked &&= isValid;
  }
  const [figure] = all(student, ".total", HTMLElement);
  if (isMarked || figure.textContent !== "not marked")
    figure.textContent = `${Math.round(total * 100) / 100} / ${figure.dataset.max}`;
  student.classList.toggle("marked", isMarked);
}

function showProgress() {
  const marked = students.filter((student) => student.classList.contains("marked")).length;
  const unsaved = `Not yet saved${keepsDrafts ? "" : ", and this browser keeps no draft"}.`;
  progress.textContent = `${marked} of ${students.length} marked. `;
  progress.append(hasUnsavedMarks ? unsaved : "");
}

/**
 * Opens a student at their first blank mark, and closes the others.
 * @param {number} index
 */
function visit(index) {
  const student = students[index];
  if (!student) return;
  students.filter((other) => other.open).forEach((other) => (other.open = false));
  student.open = true;
  const marks = all(student, ".mark", HTMLInputElement);
  const blank = all(student, ".by-hand .mark", HTMLInputElement).find((mark) => !mark.value);
  (blank ?? marks[0]).focus({ preventScroll: true });
  student.scrollIntoView();
}

/**
 * Goes through the parts that are marked by hand, and then to the next student.
 * @type {(index: number, field: Field) => void}
 */
function advance(index, field) {
  const part = field.closest(".part:not(.by-hand)");
  const parts = part ? [part] : all(students[index], ".by-hand", HTMLElement);
  const fields = parts.flatMap(fieldsOf);
  const next = fields[fields.indexOf(field) + 1];
  if (!field.reportValidity()) return;
  if (next) next.select();
  else visit(index + 1);
}

/** The sheet as it came, with every cell that has been changed here. */
function filledRows() {
  const rows = sheet.rows.map((row) => [...row]);
  const headings = rows[sheet.top];
  for (const student of students) {
    for (const field of fieldsOf(student).filter((own) => own.value !== own.defaultValue)) {
      const { heading = "", column } = field.dataset;
      if (!column && !headings.includes(heading)) headings.push(heading);
      // A spreadsheet takes a cell for a formula unless an apostrophe comes first.
      const text = field.value.trim().replace(/^[=+@-]/, "'$&");
      rows[Number(student.dataset.row)][Number(column ?? headings.indexOf(heading))] = text;
    }
  }
  return rows.map((row) => Array.from(headings, (_, column) => row[column] ?? ""));
}

function save() {
  const [invalid] = all(document, ".mark:invalid", HTMLInputElement);
  if (invalid) {
    visit(students.findIndex((student) => student.contains(invalid)));
    invalid.reportValidity();
    return;
  }
  /** @type {(cell: string) => string} */
  const quoted = (cell) => (/[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = filledRows().map((row) => row.map(quoted).join(sheet.delimiter) + "\r\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = sheet.name;
  link.click();
  hasUnsavedMarks = false;
  showProgress();
}

/** @param {KeyboardEvent} event */
function obey(event) {
  const { key, target } = event;
  const focused = students.findIndex((student) => student.contains(document.activeElement));
  const index = focused >= 0 ? focused : students.findIndex((student) => student.open);
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  const endsField = key === "Enter" && !event.shiftKey && !event.isComposing;
  if (key === "s" && (event.ctrlKey || event.metaKey)) save();
  else if (key === "ArrowDown" && event.altKey) visit(index + 1);
  else if (key === "ArrowUp" && event.altKey) visit(index - 1);
  else if (endsField && isField) advance(index, target);
  else return;
  event.preventDefault();
}

for (const student of students) {
  for (const field of fieldsOf(student)) {
    withStorage(() => restoreDraft(student, field));
    field.addEventListener("input", () => {
      hasUnsavedMarks = true;
      withStorage(() => keepDraft(student, field));
      addUp(student);
      showProgress();
    });
  }
  addUp(student);
}
showProgress();
document.addEventListener("keydown", obey);
document.getElementById("save")?.addEventListener("click", save);
addEventListener("beforeunload", (event) => hasUnsavedMarks && event.preventDefault());

// Entering marks. What is typed becomes an entry of the ledger, which this browser keeps until the
// server says that the disk has it.

/**
 * @typedef {{ kind: string, student?: string, part?: string, item?: string, file?: string,
 *   line?: number }} Subject
 * @typedef {Subject & { id: string, marker: string, value: string, work?: string,
 *   replaces?: string[] }} Entry
 * @typedef {{ work: string, total: string, share: number, note: string, isMarked: boolean,
 *   parts: Record<string, string> }} Scores
 * @typedef {{ version: string, entries: Entry[], students: Record<string, Scores>,
 *   summary: string }} State
 * @typedef {HTMLInputElement | HTMLTextAreaElement} Field
 * @typedef {{ subject: Subject, work: string, seen: string[], isBeingTyped: boolean,
 *   notices: HTMLElement }} Binding
 */

const SENDING_DELAY = 600;
const POLLING_INTERVAL = 1500;
const STORED = `courselisp unsent ${location.pathname} `;

/** @type {(parent: ParentNode, selector: string) => HTMLElement[]} */
const all = (parent, selector) =>
  /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
/** @type {(parent: ParentNode, selector: string) => Field[]} */
const fields = (parent, selector) => /** @type {Field[]} */ (all(parent, selector));

/**
 * @template {"a" | "button" | "div" | "input" | "option" | "p" | "textarea"} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const [toolbar, progress, rescue] = all(document, "#toolbar, #progress, #rescue");
const students = /** @type {HTMLDetailsElement[]} */ (all(document, ".student"));
/** @type {{ marker: string, assignment: string, state: State }} */
const settings = JSON.parse(toolbar.dataset.settings ?? "");
let state = settings.state;

// The outbox

/** The entries that the server has not confirmed. @type {Map<string, Entry>} */
const outbox = new Map();
/** The ids of those that it may have all the same. @type {Set<string>} */
const sent = new Set();
let [fault, isTalking, timer] = ["", false, 0];

/** @type {(subject: Subject) => string} */
const keyOf = ({ kind, student, part, item, file, line }) =>
  JSON.stringify([kind, student, part, item, file, line]);

/** Later ones sort later. */
const newId = () => Date.now().toString(16) + crypto.randomUUID().slice(-8);

/**
 * A browser that refuses to store still has the outbox while it is open.
 * @param {() => void} use
 */
function withStorage(use) {
  try {
    use();
  } catch (error) {
    console.warn(error);
  }
}

/** @param {string} id */
function forget(id) {
  outbox.delete(id);
  withStorage(() => localStorage.removeItem(STORED + id));
}

/** @type {(subject: Subject, value: string, work: string, seen: string[]) => string} */
function record(subject, value, work, seen) {
  // An entry that has never left this page need not be in the ledger at all.
  const drafts = seen.filter((id) => outbox.has(id) && !sent.has(id));
  const replaces = seen.flatMap((id) =>
    drafts.includes(id) ? (outbox.get(id)?.replaces ?? []) : [id],
  );
  const { marker, assignment } = settings;
  const [id, time] = [newId(), new Date().toISOString()];
  const entry = { format: 1, id, time, marker, assignment, ...subject, value, work, replaces };
  outbox.set(id, entry);
  withStorage(() => localStorage.setItem(STORED + id, JSON.stringify(entry)));
  drafts.forEach(forget);
  clearTimeout(timer);
  timer = window.setTimeout(talk, SENDING_DELAY);
  return id;
}

/** Sends the outbox, and hears what other pages and markers have entered. */
async function talk() {
  timer = 0;
  if (isTalking) return;
  isTalking = true;
  const entries = [...outbox.values()];
  entries.forEach(({ id }) => sent.add(id));
  try {
    const signal = AbortSignal.timeout(10000);
    const response = await (entries.length > 0
      ? fetch("entries", { method: "POST", body: JSON.stringify(entries), signal })
      : fetch(`state?known=${state.version}`, { signal }));
    fault = response.ok ? "" : await response.text();
    if (response.status === 200) {
      state = await response.json();
      entries.forEach(({ id }) => forget(id));
    }
  } catch {
    fault = "The server does not answer. Run the same command again.";
  }
  isTalking = false;
  draw();
}

/** The entries that nothing has replaced, by their subjects. @returns {Map<string, Entry[]>} */
function latestEntries() {
  const replaced = new Set([...outbox.values()].flatMap((entry) => entry.replaces ?? []));
  const saved = state.entries.filter(({ id }) => !outbox.has(id));
  const latest = new Map();
  for (const entry of [...saved, ...outbox.values()].filter(({ id }) => !replaced.has(id)))
    latest.set(keyOf(entry), [...(latest.get(keyOf(entry)) ?? []), entry]);
  return latest;
}

let latest = latestEntries();

/** @type {(subject: Subject) => string[]} */
const idsOf = (subject) => (latest.get(keyOf(subject)) ?? []).map(({ id }) => id);
/** @type {(kind: string) => Entry[]} */
const entriesOf = (kind) =>
  [...latest.values()].flat().filter((entry) => entry.kind === kind && entry.value.trim());

// Fields

/** @type {Map<Field, Binding>} */
const bindings = new Map();

/** @type {(field: Field) => field is HTMLInputElement & { type: "checkbox" }} */
const isTick = (field) => field.type === "checkbox";

/** @type {(field: Field, subject: Subject, work: string, row: Element) => void} */
function bind(field, subject, work, row) {
  if (bindings.has(field)) return;
  const notices = make("div", {});
  row.after(notices);
  /** @type {Binding} */
  const binding = { subject, work, seen: [], isBeingTyped: false, notices };
  bindings.set(field, binding);
  field.addEventListener("input", () => {
    const value = isTick(field) ? (field.checked ? "yes" : "") : field.value;
    binding.seen = [record(subject, value, work, binding.seen)];
    binding.isBeingTyped = !isTick(field);
    draw();
  });
  field.addEventListener("change", talk);
  field.addEventListener("blur", () => (binding.isBeingTyped = false));
}

/** @type {(field: Field, binding: Binding) => void} */
function drawField(field, binding) {
  const typed = (latest.get(keyOf(binding.subject)) ?? []).filter(({ value }) => value.trim());
  const current = typed.filter(({ work }) => (work ?? "") === binding.work);
  // A marker who is in the middle of typing has not seen what has arrived meanwhile.
  if (!binding.isBeingTyped) {
    const value = current.at(-1)?.value ?? "";
    if (isTick(field)) field.checked = value !== "";
    else if (field.value !== value) field.value = value;
    binding.seen = idsOf(binding.subject);
  }
  const isDisputed = new Set(current.map(({ value }) => value.trim())).size > 1;
  const doubtful = current.length === 0 ? typed : isDisputed ? current : [];
  const ids = doubtful.map(({ id }) => id).join();
  if (binding.notices.dataset.ids !== ids)
    binding.notices.replaceChildren(...doubtful.map((entry) => notice(entry, binding, isDisputed)));
  binding.notices.dataset.ids = ids;
}

/** @type {(entry: Entry, binding: Binding, isDisputed: boolean) => HTMLElement} */
function notice({ marker, value }, { subject, work }, isDisputed) {
  /** @type {(textContent: string, chosen: string) => HTMLElement} */
  const choice = (textContent, chosen) =>
    make("button", {
      textContent,
      onclick: () => {
        record(subject, chosen, work, idsOf(subject));
        draw();
      },
    });
  const reason = isDisputed ? "Markers disagree" : "For an earlier version of the work";
  const box = make("p", {
    className: "notice",
    textContent: `${reason}: ${marker} gave “${value}”.`,
  });
  box.append(choice("Use it", value), isDisputed ? "" : choice("Discard it", ""));
  return box;
}

/** @type {(part: HTMLElement, student: string, work: string) => void} */
function drawPart(part, student, work) {
  const name = part.dataset.part ?? "";
  const [[row], [rubric], [mark, comment]] = [
    all(part, ".entry"),
    all(part, ".rubric"),
    fields(part, ".entry > *"),
  ];
  bind(mark, { kind: "mark", student, part: name }, work, row);
  bind(comment, { kind: "comment", student, part: name }, work, row);
  const items = entriesOf("item-text").filter((entry) => entry.part === name);
  for (const { item = "", value } of items.sort((a, b) => `${a.item}`.localeCompare(`${b.item}`))) {
    if (all(rubric, ".item").some((known) => known.dataset.item === item)) continue;
    const line = rubric.appendChild(make("div", { className: "item" }));
    line.dataset.item = item;
    const tick = make("input", { type: "checkbox", ariaLabel: value });
    const points = make("input", { className: "points", ariaLabel: `points of ${value}` });
    const text = make("input", { className: "text", ariaLabel: `text of ${value}` });
    line.append(tick, points, text);
    bind(tick, { kind: "tick", student, item }, work, line);
    bind(points, { kind: "item-points", part: name, item }, "", line);
    bind(text, { kind: "item-text", part: name, item }, "", line);
  }
}

/**
 * The field for a comment on a line. One on a line that is gone stands at the end of the work.
 * @type {(row: HTMLElement, file: string, line: number) => Field}
 */
function lineField(row, file, line) {
  const ariaLabel = `comment on ${file}:${line}`;
  const known = fields(row, ".line-comment").find((field) => field.ariaLabel === ariaLabel);
  if (known) return known;
  const source = all(row, ".source").find((source) => source.dataset.file === file);
  const field = make("textarea", { className: "line-comment", rows: 1, ariaLabel });
  const place = source?.querySelector(`[data-line="${line}"]`);
  if (place) place.after(field);
  else all(row, ".beside > div")[0].append(field);
  field.closest(".fold")?.setAttribute("open", "");
  const { student, work = "" } = row.dataset;
  bind(field, { kind: "line-comment", student, file, line }, work, field);
  field.addEventListener("blur", () => {
    if (field.value || bindings.get(field)?.notices.hasChildNodes()) return;
    bindings.delete(field);
    setTimeout(() => field.remove());
  });
  return field;
}

/** @param {HTMLDetailsElement} row */
function drawStudent(row) {
  const { student = "", work = "" } = row.dataset;
  const scores = state.students[student];
  if (scores && row.dataset.version !== state.version) {
    row.dataset.version = state.version;
    all(row, ".total")[0].textContent = scores.total;
    all(row, ".note")[0].textContent = scores.note;
    all(row, ".earned")[0].style.width = `${100 * scores.share}%`;
    row.classList.toggle("marked", scores.isMarked);
    for (const part of all(row, ".part"))
      all(part, ".score")[0].textContent = scores.parts[part.dataset.part ?? ""] ?? "";
  }
  if (!row.open) return;
  all(row, ".part").forEach((part) => drawPart(part, student, work));
  for (const { file = "", line = 0, ...entry } of entriesOf("line-comment"))
    if (entry.student === student) lineField(row, file, line);
  for (const field of fields(row, "input, textarea")) {
    const binding = bindings.get(field);
    if (binding) drawField(field, binding);
  }
  for (const part of all(row, ".part")) {
    const [[mark], most] = [fields(part, ".mark"), Number(part.dataset.max)];
    const figure = Number(mark.value.replace(",", "."));
    mark.setCustomValidity(figure >= 0 && figure <= most ? "" : `Give a mark from 0 to ${most}.`);
  }
}

function draw() {
  latest = latestEntries();
  students.forEach(drawStudent);
  all(document, "#summary")[0].textContent = state.summary;
  const texts = new Set(entriesOf("item-text").map(({ value }) => value));
  const [items] = all(document, "#items");
  if (
    all(items, "option")
      .map((option) => option.textContent)
      .join() !== [...texts].join()
  )
    items.replaceChildren(...[...texts].map((textContent) => make("option", { textContent })));

  const marked = students.filter((row) => row.classList.contains("marked")).length;
  const isOutdated = students.some(
    ({ dataset }) => state.students[dataset.student ?? ""]?.work !== dataset.work,
  );
  const waiting = outbox.size > 0 ? `Not yet saved, and kept in this browser: ${outbox.size}.` : "";
  const saving = fault ? `${fault} ${waiting}` : outbox.size > 0 ? "Saving…" : "All saved.";
  const status = `${marked} of ${students.length} marked. ${saving}`;
  const text = status + (isOutdated ? " There is new work: reload the page." : "");
  if (progress.textContent !== text) progress.textContent = text;
  progress.classList.toggle("unsaved", fault !== "" || isOutdated);
  rescue.hidden = !fault || outbox.size === 0;
}

// Actions

/**
 * Adds an item to the rubric, unless it has one with this text, and ticks it.
 * @param {Event} event
 */
function addItem(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const [{ part }, [points, text]] = [form.dataset, fields(form, "input")];
  const isSame = (/** @type {Entry} */ entry) => entry.part === part && entry.value === text.value;
  const known = entriesOf("item-text").find(isSame)?.item;
  const item = known ?? newId();
  if (!known) record({ kind: "item-text", part, item }, text.value, "", []);
  const worth = { kind: "item-points", part, item };
  if (points.value.trim()) record(worth, points.value, "", idsOf(worth));
  for (const index of JSON.parse(form.dataset.students ?? "")) {
    const { student, work = "" } = students[index].dataset;
    record({ kind: "tick", student, item }, "yes", work, idsOf({ kind: "tick", student, item }));
  }
  form.reset();
  draw();
  talk();
}

/** Opens a student at their first blank mark, and closes the others. @param {number} index */
function visit(index) {
  const row = students[index];
  if (!row) return;
  students.forEach((other) => (other.open = other === row));
  draw();
  const blank = fields(row, ".by-hand .mark").find((mark) => !mark.value);
  const mark = blank ?? fields(row, ".mark")[0];
  mark.focus({ preventScroll: true });
  mark.select();
  row.scrollIntoView();
}

/**
 * Goes through the parts that are marked by hand, and then to the next student.
 * @type {(index: number, field: Field) => void}
 */
function advance(index, field) {
  const automatic = field.closest(".part:not(.by-hand)");
  const order = fields(
    automatic ?? students[index],
    automatic ? ".entry > *" : ".by-hand .entry > *",
  );
  const next = order[order.indexOf(field) + 1];
  if (!field.reportValidity()) return;
  if (!next) return visit(index + 1);
  next.focus();
  next.select();
}

/** @type {(row: HTMLElement, source: HTMLElement | null | undefined, line: number) => void} */
function commentOn(row, source, line) {
  if (!source || !Number.isInteger(line) || line < 1) return;
  const field = lineField(row, source.dataset.file ?? "", line);
  draw();
  field.focus();
}

/** @param {KeyboardEvent} event */
function obey(event) {
  const { key, code, altKey } = event;
  const field = /** @type {Field} */ (event.target);
  const focused = students.findIndex((row) => row.contains(field));
  const index = focused >= 0 ? focused : students.findIndex((row) => row.open);
  const endsField = key === "Enter" && !event.shiftKey && !event.isComposing;
  // In a comment, Alt with a letter or a digit may be how a character is typed.
  const isCommand = altKey && !event.ctrlKey && index >= 0 && !field.matches("textarea, .text");
  if (key === "ArrowDown" && altKey) visit(index + 1);
  else if (key === "ArrowUp" && altKey) visit(index - 1);
  else if (endsField && field.matches(".entry > *, .line-comment")) advance(index, field);
  else if (isCommand && /^Digit[1-9]$/.test(code))
    all(field.closest(".part") ?? students[index], "[type=checkbox]")[Number(code[5]) - 1]?.click();
  else if (isCommand && code === "KeyL")
    commentOn(students[index], all(students[index], ".source")[0], Number(prompt("Which line?")));
  else return;
  event.preventDefault();
}

/** @param {MouseEvent} event */
function click(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const link = target.closest(".group a")?.getAttribute("href");
  const [line] = /** @type {(HTMLElement | null)[]} */ ([target.closest(".student .line")]);
  const row = students.find((row) => row.contains(target));
  if (link) {
    event.preventDefault();
    visit(students.findIndex(({ id }) => `#${id}` === link));
  } else if (line && row && getSelection()?.isCollapsed) {
    commentOn(row, line.closest("div"), Number(line.dataset.line));
  }
}

/** The file is a ledger, which `--ledger` merges. */
function downloadOutbox() {
  const lines = [...outbox.values()].map((entry) => `${JSON.stringify(entry)}\n`);
  outbox.forEach(({ id }) => sent.add(id));
  make("a", { href: URL.createObjectURL(new Blob(lines)), download: "unsent.jsonl" }).click();
}

withStorage(() => {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(STORED))) {
    const entry = JSON.parse(localStorage.getItem(key) ?? "");
    outbox.set(entry.id, entry);
    sent.add(entry.id);
  }
});
draw();
setInterval(() => timer || talk(), POLLING_INTERVAL);
students.forEach((row) => row.addEventListener("toggle", () => drawStudent(row)));
document.addEventListener("keydown", obey);
document.addEventListener("click", click);
document.addEventListener("submit", addItem);
rescue.addEventListener("click", downloadOutbox);
addEventListener("beforeunload", (event) => outbox.size > 0 && event.preventDefault());

// The page of `vitro show`: its panes, its controls and its keys.
import { grouped, html, switchTheme, themeButton } from "#viewer/common/dom.js";
import { drawBytes } from "#viewer/show/bytes.js";
import { SourceView, showCil } from "#viewer/show/code.js";
import { data, things } from "#viewer/show/data.js";
import { drawPicture } from "#viewer/show/drawing.js";
import { Layout } from "#viewer/show/layout.js";
import { saveSvg } from "#viewer/show/save.js";
import { IS_SMALL, buildScene } from "#viewer/show/scene.js";
import { explain } from "#viewer/show/sentences.js";
import { render } from "#viewer/show/sketch.js";
import { drawStrip } from "#viewer/show/strip.js";
import { findStep, output, pointOf, seek, stepAcross, stepNumber, steps } from "#viewer/show/timeline.js";

/** @import { Thing } from "#viewer/show/data.js" */
/** @import { Step } from "#viewer/show/timeline.js" */

const MOST_OUTPUT = 20_000;
const [LEAST_FIT, MOST_FIT, ZOOM_STEP] = [0.72, 1.3, 1.2];
// eslint-disable-next-line no-control-regex -- What a terminal obeys and does not show.
const ESCAPES = /\u001b(\[[0-9;?]*[a-zA-Z]|[=>])/g;

const hasSource = data.files.length > 0;
const layout = new Layout();
const source = new SourceView();

const view = {
  /** @type {Map<string, number>} */
  opened: new Map(),
  /** @type {Thing | undefined} */
  selected: undefined,
  showsCil: !hasSource,
  fits: false,
  zoom: 1,
};

/** @type {[keys: string, label: string, title: string, act: () => unknown][]} */
const MOVES = [
  ["Home", "⇤", "First step", () => go(0)],
  ["ArrowUp", "Back over", "Back, over calls", () => go(stepAcross(-1, 0))],
  ["ArrowLeft", "← Back", "Back", () => go(stepNumber() - 1)],
  ["ArrowRight", "Step →", "Step", () => go(stepNumber() + 1)],
  ["ArrowDown", "Over", "Step over calls", () => go(stepAcross(1, 0))],
  ["o", "Out", "Step out of this frame", () => go(stepAcross(1, 1))],
  ["End", "⇥", "Last step", () => go(steps.length - 1)],
];

/** @type {typeof MOVES} */
const TOOLS = [
  ["c", "CIL", "Show the statement's CIL", () => change({ showsCil: !view.showsCil || !hasSource })],
  ["-", "−", "Zoom out", () => change({ zoom: view.zoom / ZOOM_STEP })],
  ["+", "+", "Zoom in", () => change({ zoom: view.zoom * ZOOM_STEP })],
  ["f", "Fit", "Fit the whole picture", () => change({ fits: !view.fits, zoom: 1 })],
  ["s", "Save SVG", "Save this step as SVG", save],
  ["?", "?", "Keys and legend", () => (help.open ? help.close() : help.showModal())],
];

/** @type {typeof MOVES} */
const KEYS = [
  ["O", "", "Back out of this frame", () => go(stepAcross(-1, 1))],
  ["PageDown", "", "Step", () => go(stepNumber() + 1)],
  ["PageUp", "", "Back", () => go(stepNumber() - 1)],
  ["l", "", "Go to a line", () => lineInput.focus()],
  ["t", "", "Switch between light and dark", switchTheme],
  ["Escape", "", "Close the bytes", () => change({ selected: undefined })],
];

/** @param {typeof MOVES[number]} command */
function button([key, label, title, act]) {
  return html("button", { title: `${title} (${key.replace("Arrow", "")})`, "aria-label": title, onclick: act }, label);
}

/** @type {HTMLInputElement} */
const slider = html("input", {
  type: "range",
  min: 1,
  max: steps.length,
  "aria-label": "Step",
  oninput: () => go(slider.valueAsNumber - 1),
});
const counter = html("output", {
  class: "counter",
  style: `min-width: ${2 * grouped(steps.length).length + 7}ch`,
});
const lineInput = html("input", {
  type: "number",
  min: 1,
  placeholder: "line",
  "aria-label": "Go to line",
  onchange: goToTypedLine,
});
const tools = TOOLS.map(button);
const cil = html("div", { class: "cil", tabindex: 0, "aria-label": "CIL" });
const printed = html("pre", { class: "output", tabindex: 0, "aria-label": "Output" });
const sentence = html("div", { class: "sentence", "aria-live": "polite" });
const canvas = html("div", { class: "canvas", tabindex: 0, "aria-label": "Picture", onclick: activate });
const strip = html("div", { class: "addresses" });
const bytes = html("div", { class: "bytes", tabindex: 0, "aria-label": "Bytes" });
const closeBytes = html(
  "button",
  { "aria-label": "Close the bytes", onclick: () => change({ selected: undefined }) },
  "×",
);

/**
 * @param {string} name
 * @param {(Node | string)[]} heading
 * @param {HTMLElement} body
 */
function pane(name, heading, body) {
  return html("section", { class: `pane ${name}-pane` }, html("h2", {}, heading), body);
}

const panes = {
  source: pane("source", [source.name, lineInput], source.element),
  cil: pane("cil", ["CIL"], cil),
  bytes: pane("bytes", ["Bytes", closeBytes], bytes),
  output: pane("output", [data.run.lacksOutput ? "Output (in part)" : "Output"], printed),
};

const LEGEND = `A solid arrow is a reference to a whole object. A dashed one is a ref, a span or a pointer, and
  outlines what it points at. A dashed cell with a question mark is not assigned yet. Yellow marks what the last step
  changed, and grey what nothing reaches. Click an object, or Tab to it and press Enter, to see its bytes. Its + shows
  its real fields.`;
/** @type {HTMLDialogElement} */
const help = html(
  "dialog",
  { onclick: () => help.close() },
  html("p", {}, LEGEND),
  html(
    "table",
    {},
    [...MOVES, ...TOOLS, ...KEYS].map(([key, , title]) =>
      html("tr", {}, html("td", {}, html("kbd", {}, key.replace("Arrow", ""))), html("td", {}, title)),
    ),
  ),
);

/** @param {Partial<typeof view>} changes */
function change(changes) {
  Object.assign(view, changes);
  draw(false);
}

/** @param {number | undefined} number */
function go(number) {
  if (number === undefined) return;
  seek(Math.max(0, Math.min(steps.length - 1, number)));
  draw(true);
  try {
    history.replaceState(null, "", `#step=${stepNumber() + 1}`);
  } catch {
    // Safari refuses when a key is held down. The next step names itself.
  }
}

function goToUrl() {
  go(Number(/step=(\d+)/.exec(location.hash)?.[1] ?? 1) - 1);
}

/**
 * To the next time that the line runs, or else the first.
 * @param {number} line
 */
function goToLine(line) {
  const isThere = (/** @type {Step} */ step) => pointOf(step)?.line === line && pointOf(step)?.file === source.file;
  go(findStep(1, isThere) ?? findStep(1, isThere, -1));
}

function goToTypedLine() {
  goToLine(lineInput.valueAsNumber);
  lineInput.value = "";
  lineInput.blur();
}

/** @param {Event} event */
function activate(event) {
  const target = /** @type {Element} */ (event.target).closest("[data-opens], [data-selects]");
  const [opens, selects] = [target?.getAttribute("data-opens"), target?.getAttribute("data-selects")];
  if (opens && /^\d+( callers)?$/.test(opens) && view.opened.has(opens)) view.opened.delete(opens);
  else if (opens) view.opened.set(opens, (view.opened.get(opens) ?? 0) + 1);
  else if (selects) view.selected = view.selected === things[Number(selects)] ? undefined : things[Number(selects)];
  if (target) draw(false);
}

/**
 * Brings forward the arrows of the card that is pointed at or has the focus.
 * @param {Event} event
 */
function traceArrows(event) {
  const id = /** @type {Element} */ (event.target).closest("[data-selects]")?.getAttribute("data-id");
  for (const arrow of canvas.querySelectorAll(".arrow"))
    arrow.classList.toggle(
      "traced",
      [arrow.getAttribute("data-from"), arrow.getAttribute("data-to")].includes(id ?? ""),
    );
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {Element} */ (event.target);
  const isVertical = ["ArrowUp", "ArrowDown"].includes(event.key);
  const scrolls =
    isVertical &&
    target.matches("[tabindex]") &&
    target.matches(":focus-visible") &&
    target.scrollHeight > target.clientHeight;
  if (
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    target === lineInput ||
    scrolls ||
    (help.open && event.key !== "?")
  )
    return;
  const command = [...MOVES, ...TOOLS, ...KEYS].find(([key]) => key === (event.key === "=" ? "+" : event.key));
  if (command) command[3]();
  else if (["Enter", " "].includes(event.key) && target instanceof SVGElement) activate(event);
  else return;
  event.preventDefault();
}

function save() {
  const collected = strip.querySelector("[data-bar=before]") ? strip.querySelector("svg") : null;
  const picture = /** @type {SVGSVGElement} */ (canvas.querySelector("svg"));
  const name = `${data.run.title.replace(/\.\w+$/, "")}-step-${stepNumber() + 1}.svg`;
  saveSvg(name, sentence.firstChild?.textContent ?? "", picture, collected ?? undefined);
}

/**
 * The scale follows the whole run's picture, where that is known, so that it does not change from step to step.
 * @param {ReturnType<typeof drawPicture>} drawing
 * @param {number} fullWidth
 * @param {number} room The width of its pane.
 */
function showPicture({ picture, width, height, divide }, fullWidth, room) {
  const across = (room - 16) / fullWidth;
  const down = (innerHeight - 240) / Math.max(layout.height + 40, view.fits ? height : 0);
  const usual = Math.max(LEAST_FIT, Math.min(layout.height ? MOST_FIT : 1, across, Math.max(1, down)));
  const scale = view.zoom * (view.fits ? Math.min(MOST_FIT, across, down) : usual);
  Object.assign(picture.attributes, { width: width * scale, height: height * scale });
  canvas.style.setProperty("--divide", `${divide * scale}px`);
  const focus = focusSelector();
  for (const arrow of canvas.querySelectorAll(".traced")) arrow.classList.remove("traced");
  render(canvas, picture);
  const heir = focus && canvas.querySelector(focus);
  if (focus) (heir instanceof SVGElement ? heir : canvas).focus({ preventScroll: true });
}

/** Finds, in the next picture, the fold or object that has the focus in this one. */
function focusSelector() {
  const focused = canvas.contains(document.activeElement) ? document.activeElement : null;
  const name = ["data-opens", "data-selects"].find((name) => focused?.hasAttribute(name));
  return name && `[${name}="${CSS.escape(focused?.getAttribute(name) ?? "")}"]`;
}

/** Scrolls as little as it can, and only if nothing that changed is in sight. */
function revealChange() {
  const changed = [...canvas.querySelectorAll(".card.new, .row.changed")];
  const candidates = changed.length ? changed : [...canvas.querySelectorAll(".card.current")];
  const outer = canvas.getBoundingClientRect();
  const isInSight = (/** @type {Element} */ element) => {
    const inner = element.getBoundingClientRect();
    return (
      inner.top >= outer.top &&
      inner.top < outer.bottom - 30 &&
      inner.left >= outer.left &&
      inner.left < outer.right - 60
    );
  };
  if (!candidates.some(isInSight)) candidates[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {Step} step */
function showPanes(step) {
  source.show(step, steps[stepNumber() - 1]);
  panes.source.hidden = !hasSource;
  panes.cil.hidden = !view.showsCil;
  tools[0].setAttribute("aria-pressed", String(view.showsCil));
  tools[3].setAttribute("aria-pressed", String(view.fits));
  if (view.showsCil) showCil(cil, step);
  panes.bytes.hidden = !view.selected?.exists;
  if (view.selected?.exists) bytes.replaceChildren(...drawBytes(view.selected));
  printed.textContent = output
    .slice(Math.max(0, step.outputLength - MOST_OUTPUT), step.outputLength)
    .replace(ESCAPES, "");
  printed.scrollTop = printed.scrollHeight;
}

/** @param {boolean} hasMoved */
function draw(hasMoved) {
  const number = stepNumber();
  const room = strip.clientWidth; // Asked after a change, it would have the page laid out once more.
  const scene = buildScene(view.opened);
  const columns = layout.apply(scene);
  const [first, ...others] = explain(scene);
  slider.value = String(number + 1);
  counter.textContent = `Step ${grouped(number + 1)} of ${grouped(steps.length)}`;
  sentence.replaceChildren(
    html("p", {}, first),
    html(
      "p",
      { class: "muted" },
      others.slice(0, 3).flatMap((words) => [...words, " "]),
    ),
  );
  render(strip, drawStrip(scene, room));
  showPicture(drawPicture(scene, columns, view.selected), columns[columns.length - 1].right + 44, room);
  showPanes(steps[number]);
  if (hasMoved) revealChange();
}

/** A large run's first full picture would take three times as long as the rest, while the browser warms up. */
function rehearse() {
  seek(steps.length >> 1);
  const scene = buildScene(view.opened);
  const columns = new Layout().apply(scene);
  explain(scene);
  render(strip, drawStrip(scene, strip.clientWidth));
  showPicture(drawPicture(scene, columns, undefined), columns[columns.length - 1].right, strip.clientWidth);
  canvas.firstElementChild?.getBoundingClientRect();
}

canvas.addEventListener("pointerover", traceArrows);
canvas.addEventListener("focusin", traceArrows);
source.element.addEventListener("click", (event) => {
  const line = /** @type {Element} */ (event.target).closest("[data-line]");
  if (line && getSelection()?.isCollapsed) goToLine(Number(line.getAttribute("data-line")));
});

document.body.append(
  html(
    "header",
    { class: "bar" },
    html("h1", {}, data.run.title),
    html("nav", {}, MOVES.map(button)),
    slider,
    counter,
    html("nav", {}, tools, themeButton()),
  ),
  ...[data.run.symbolsNotice, data.run.stopNotice].flatMap((notice) =>
    notice ? html("p", { class: "notice" }, notice) : [],
  ),
  html(
    "main",
    {},
    html("div", { class: "code" }, Object.values(panes)),
    html("div", { class: "memory" }, sentence, canvas, strip),
  ),
  help,
);
addEventListener("keydown", pressKey);
addEventListener("hashchange", goToUrl);
addEventListener("resize", () => draw(false));
if (!IS_SMALL) rehearse();
goToUrl();

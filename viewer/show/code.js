// The source with the current statement, and the CIL that it was compiled to.
import { html } from "#viewer/common/dom.js";
import { colourLine } from "#viewer/common/syntax.js";
import { data } from "#viewer/show/data.js";
import { pointOf, steps } from "#viewer/show/timeline.js";

/** @import { Point } from "#viewer/show/data.js" */
/** @import { Step } from "#viewer/show/timeline.js" */

/** A longer file is shown in parts, so that a step into it stays quick. */
const MOST_LINES = 600;

/** For each file, the lines on which a step starts. */
const steppedLines = data.files.map(() => new Set());
for (const step of steps) {
  const point = pointOf(step);
  if (point) steppedLines[point.file].add(point.line);
}

/**
 * @param {string} text
 * @param {number} number
 * @param {Point} point
 */
function markedLine(text, number, point) {
  const start = number === point.line ? point.column - 1 : text.search(/\S|$/);
  const end = number === point.endLine ? point.endColumn - 1 : text.length;
  return [
    ...colourLine(text.slice(0, start)),
    html("mark", {}, colourLine(text.slice(start, end))),
    ...colourLine(text.slice(end)),
  ];
}

export class SourceView {
  constructor() {
    this.name = html("span");
    this.element = html("div", { class: "source", tabindex: 0, "aria-label": "Source" });
    this.file = -1;
    this.firstLine = 1;
    /** @type {number[]} */
    this.marked = [];
  }

  /**
   * @param {number} number
   * @param {string} state
   * @param {Point} [point]
   */
  drawLine(number, state = "", point = undefined) {
    const text = data.files[this.file].lines?.[number - 1] ?? "";
    const attributes = { class: `line ${state}`, "data-line": steppedLines[this.file].has(number) && number };
    const code = html("code", {}, point ? markedLine(text, number, point) : colourLine(text));
    return html("div", attributes, html("span", { class: "number" }, String(number)), code);
  }

  /**
   * @param {number} number
   * @param {string} [state]
   * @param {Point} [point]
   */
  redrawLine(number, state, point) {
    this.element.children[number - this.firstLine]?.replaceWith(this.drawLine(number, state, point));
  }

  /** @param {Point} point */
  open(point) {
    const { name, lines, hasChanged } = data.files[point.file];
    const isShown = point.line >= this.firstLine && point.line < this.firstLine + this.element.children.length;
    if (point.file === this.file && isShown) return;
    const count = Math.max(lines?.length ?? 0, point.endLine);
    this.file = point.file;
    this.firstLine = count > MOST_LINES ? Math.max(1, point.line - MOST_LINES / 2) : 1;
    this.name.textContent =
      name + (!lines ? " (its text was not found)" : hasChanged ? " (changed since it was compiled)" : "");
    const length = Math.min(MOST_LINES, count - this.firstLine + 1);
    this.element.replaceChildren(...Array.from({ length }, (_, index) => this.drawLine(this.firstLine + index)));
  }

  /**
   * @param {Step} step
   * @param {Step | undefined} previous
   */
  show(step, previous) {
    const [point, before] = [pointOf(step), previous && pointOf(previous)];
    const opened = point ?? before;
    if (opened) this.open(opened);
    for (const number of this.marked) this.redrawLine(number);
    this.marked = [];
    if (before?.file === this.file) this.mark(before.line, "previous");
    if (!point) return;
    for (let number = point.line; number <= Math.min(point.endLine, point.line + 12); number++)
      this.mark(
        number,
        number === point.line ? `current ${step.kind}` : "",
        step.kind === "return" ? undefined : point,
      );
    keepInView(this.element, this.element.children[point.line - this.firstLine]);
  }

  /**
   * @param {number} number
   * @param {string} state
   * @param {Point} [point]
   */
  mark(number, state, point) {
    this.marked.push(number);
    this.redrawLine(number, state, point);
  }
}

/**
 * @param {Element} pane
 * @param {Element | null | undefined} line
 */
function keepInView(pane, line) {
  if (!line) return;
  const [outer, inner] = [pane.getBoundingClientRect(), line.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom - inner.height)
    pane.scrollTop += inner.top - outer.top - outer.height / 3;
}

/**
 * The current statement's instructions, or without a PDB the method's.
 * @param {HTMLElement} pane
 * @param {Step} step
 */
export function showCil(pane, step) {
  const point = pointOf(step);
  const method = step.frame?.shape;
  const end = (point && method?.points.find((other) => other.offset > point.offset)?.offset) ?? Infinity;
  const code = (method?.code ?? []).filter(([offset]) =>
    point ? offset >= point.offset && offset < end : Math.abs(offset - step.offset) < MOST_LINES,
  );
  const lines = code.slice(0, MOST_LINES).map(([offset, text]) => {
    const boxing = /^(box|unbox)\b/.exec(text)?.[1];
    const label = html("span", { class: "number" }, `IL_${offset.toString(16).padStart(4, "0")}`);
    const state = !point && offset === step.offset ? "current" : "";
    return html(
      "div",
      { class: `line ${state}` },
      label,
      html("code", {}, boxing ? html("mark", { class: boxing }, text) : text),
    );
  });
  pane.replaceChildren(...lines);
  keepInView(pane, pane.querySelector(".current"));
}

// The lines that allocate most, beside their annotated source.
import { counted, html } from "#viewer/common/dom.js";
import { colourLine } from "#viewer/common/syntax.js";
import { figure, linesOf, percent, placeName, size, typeName } from "#viewer/profile/model.js";

/** @typedef {import("#viewer/profile/model.js").View} View */
/** @typedef {import("#viewer/profile/model.js").Line} Line */

const MOST_RANKED = 200;
const MOST_SITES = 20;
const LINES_AROUND = 1000;

/** @param {import("#viewer/profile/model.js").Explained} item */
function explanation(item) {
  return [html("p", {}, item.cause), html("p", { class: "fix" }, html("b", {}, "Fix: "), item.fix)];
}

/** @param {import("#viewer/profile/model.js").Site} site */
function siteCard(site) {
  const through = site.called && site.called !== site.library ? `, through ${site.called}` : "";
  return html(
    "li",
    { class: `site ${site.kind}` },
    html("h3", {}, html("span", { class: `kind ${site.kind}` }, site.kind), " ", html("code", {}, site.type)),
    html(
      "p",
      { class: "muted" },
      `${counted(site.count, "object")}, ${counted(site.bytes, "byte")}. `,
      `${counted(site.survived, "survivor")} of a collection, ${counted(site.alive, "object")} alive at the peak.`,
      site.library && ` Made in ${site.library}${through}.`,
    ),
    site.removable && html("p", { class: "removable" }, "It does not escape, so .NET's optimiser may remove it."),
    explanation(site),
  );
}

/** @param {import("#viewer/profile/model.js").Copy} copy */
function copyCard(copy) {
  return html(
    "li",
    { class: "site copy" },
    html("h3", {}, html("span", { class: "kind copy" }, `${copy.reason} copy`), " ", html("code", {}, copy.type)),
    html("p", { class: "muted" }, `${counted(copy.count, "copy", "copies")}, ${counted(copy.bytes, "byte")}.`),
    explanation(copy),
  );
}

/**
 * @param {View} view
 * @param {Line} line
 */
function details({ measure }, line) {
  const sites = line.sites.toSorted((first, second) => second[measure] - first[measure]);
  const rest = sites.slice(MOST_SITES);
  const restBytes = size(rest.reduce((sum, site) => sum + site.bytes, 0));
  return html(
    "ul",
    { class: "details" },
    sites.slice(0, MOST_SITES).map(siteCard),
    rest.length > 0 && html("li", { class: "site muted" }, `${counted(rest.length, "more type")}, with ${restBytes}.`),
    line.copies.map(copyCard),
  );
}

/**
 * @param {number} value
 * @param {number} largest
 */
function heat(value, largest) {
  return `--share: ${percent(value, largest)}`;
}

/**
 * @param {View} view
 * @param {Line[]} lines
 * @param {Line} selected
 */
function ranking(view, lines, selected) {
  const whole = lines.reduce((sum, line) => sum + line.value, 0);
  const entry = (/** @type {Line} */ line) =>
    html(
      "button",
      {
        id: `rank ${line.key}`,
        style: heat(line.value, lines[0].value),
        "aria-pressed": String(line === selected),
        onclick: () => view.showLine(line),
      },
      html("b", {}, figure(view.measure, line.value)),
      html("span", { class: "place" }, placeName(line)),
      html("span", { class: "muted" }, percent(line.value, whole)),
      html("code", {}, line.sites.slice(0, 3).map(typeName).join(", ")),
    );
  const ranked = lines.filter((line) => line.value > 0).slice(0, MOST_RANKED);
  return html("nav", { id: "ranking", "aria-label": "Lines, largest first" }, ranked.map(entry));
}

/**
 * @param {View} view
 * @param {Line} line
 * @param {number} largest
 */
function gutter(view, line, largest) {
  const hasBox = line.sites.some((site) => site.kind === "box");
  return html(
    "button",
    {
      id: `gutter ${line.key}`,
      class: hasBox ? "gutter box" : "gutter",
      style: heat(line.value, largest),
      "aria-label": `Details of ${placeName(line)}`,
      onclick: () => view.showLine(line),
    },
    line.sites.length > 0 ? figure(view.measure, line.value) : "copies",
  );
}

/**
 * Numbered texts: the file around the selected line, or without the file, just the lines that the profile quotes.
 * @param {View} view
 * @param {Line[]} inFile
 * @param {Line} selected
 * @returns {[number, string][]}
 */
function textsOf(view, inFile, selected) {
  if (!Object.hasOwn(view.sources, selected.file)) {
    const quoted = inFile.toSorted((first, second) => first.line - second.line);
    return quoted.map((line) => [line.line, line.source ?? placeName({ ...line, line: 0 })]);
  }
  const first = Math.max(0, selected.line - LINES_AROUND);
  const texts = view.sources[selected.file].slice(first, selected.line + LINES_AROUND);
  if (selected.line > first + texts.length) return [[selected.line, selected.method]];
  return texts.map((text, index) => [first + index + 1, text]);
}

/**
 * @param {View} view
 * @param {Line[]} lines
 * @param {Line} selected
 */
function listing(view, lines, selected) {
  const inFile = selected.line ? lines.filter((line) => line.file === selected.file) : [selected];
  const byNumber = new Map(inFile.map((line) => [line.line, line]));
  const rows = textsOf(view, inFile, selected).flatMap(([number, text]) => {
    const line = byNumber.get(number);
    const row = html(
      "div",
      { class: line === selected ? "row selected" : "row", "data-line": number },
      line ? gutter(view, line, lines[0].value) : html("span"),
      html("span", { class: "number muted" }, number ? String(number) : ""),
      html("code", {}, colourLine(text)),
    );
    return line === selected ? [row, details(view, line)] : [row];
  });
  return html("section", { id: "listing" }, html("h2", {}, selected.file || placeName(selected)), rows);
}

/** @param {View} view */
export function linesView(view) {
  const lines = linesOf(view);
  const selected = lines.find((line) => line.key === view.selected) ?? lines.find((line) => line.method) ?? lines[0];
  if (!selected) return html("p", { class: "empty" }, "Nothing of this kind was allocated.");
  return html("div", { class: "lines" }, ranking(view, lines, selected), listing(view, lines, selected));
}

// A type's bytes as a grid, with a row for each word. Fields that overlap lie one above another within their row.
import { counted, html } from "#viewer/common/dom.js";

/** @typedef {import("#viewer/layout/parts.js").Part} Part */
/** @typedef {{part: Part, index: number, start: number, end: number, isFirst: boolean}} Piece */

const WORD = 8;
const CACHE_LINE = 64;
const COLOUR_COUNT = 4;

/** @param {Part} part */
export function classOf(part) {
  const colour = part.role === "header" || part.role === "padding" ? "" : ` colour-${part.group % COLOUR_COUNT}`;
  return `${part.role}${colour}${part.isInherited ? " inherited" : ""}`;
}

/**
 * The offsets of the rows in which something starts or ends, and of any single row between two of those.
 * @param {Part[]} parts
 */
function rowsToDraw(parts) {
  const rowOf = (/** @type {number} */ offset) => Math.floor(offset / WORD) * WORD;
  const rows = new Set(parts.flatMap((part) => [rowOf(part.offset), rowOf(part.offset + part.size - 1)]));
  for (const row of [...rows]) if (rows.has(row + 2 * WORD)) rows.add(row + WORD);
  return [...rows].sort((one, other) => one - other);
}

/**
 * @param {Part[]} parts
 * @param {number} row
 * @returns {Piece[][]}
 */
function lanesOf(parts, row) {
  /** @type {Piece[][]} */
  const lanes = [];
  parts.forEach((part, index) => {
    const start = Math.max(part.offset, row) - row;
    const end = Math.min(part.offset + part.size, row + WORD) - row;
    if (part.role === "struct" || start >= end) return;
    const piece = { part, index, start, end, isFirst: part.offset >= row };
    const lane = lanes.find((pieces) => pieces.every((other) => other.end <= start || other.start >= end));
    if (lane) lane.push(piece);
    else lanes.push([piece]);
  });
  return lanes;
}

/**
 * @param {Piece} piece
 * @param {number} lane
 */
function drawPiece({ part, index, start, end, isFirst }, lane) {
  const name = part.path.join(".");
  const label = part.role === "padding" ? String(part.size) : `${name}${part.role === "reference" ? " →" : ""}`;
  return html(
    "div",
    {
      class: `piece ${classOf(part)}`,
      style: `grid-area: ${lane + 1} / ${start + 2} / auto / ${end + 2}`,
      title: `${part.type} ${name}: ${counted(part.size, "byte")} at offset ${part.offset}`.trim(),
      "data-part": index,
    },
    html("span", {}, isFirst ? label : "…"),
    isFirst && part.type && html("small", {}, part.type),
  );
}

/**
 * @param {Part[]} parts
 * @param {number} header Its size: the first cache line starts this far before offset 0.
 */
export function drawPicture(parts, header) {
  const ruler = Array.from({ length: WORD }, (_, byte) => html("span", {}, `+${byte}`));
  const picture = html("div", { class: "picture" }, html("div", { class: "word ruler" }, html("span"), ruler));
  const lineOf = (/** @type {number} */ offset) => Math.floor((offset + header) / CACHE_LINE);
  let next = -header;
  for (const row of rowsToDraw(parts)) {
    if (row > next) picture.append(html("div", { class: "skipped" }, `⋮ ${counted(row - next, "more byte")}`));
    if (lineOf(row) > Math.max(lineOf(next - WORD), 0))
      picture.append(html("div", { class: "cache-line" }, `cache line ${lineOf(row) + 1}`));
    const pieces = lanesOf(parts, row).flatMap((lane, number) => lane.map((piece) => drawPiece(piece, number)));
    picture.append(html("div", { class: "word" }, html("span", { class: "offset" }, String(row)), pieces));
    next = row + WORD;
  }
  return picture;
}

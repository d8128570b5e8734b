// The sizes of cards and the places of their rows.
import { grouped } from "#viewer/common/dom.js";
import { allRows } from "#viewer/show/cards.js";
import { shortAddress, shorten } from "#viewer/show/words.js";

/** @import { Card } from "#viewer/show/cards.js" */
/** @import { Row } from "#viewer/show/rows.js" */

export const ROW = 24;
export const PADDING = 7;
export const INDENT = 6;
export const BUTTON = 18;
const GROUP_HEADER = 20;

/** A card's cells have one width, but for those that need more than this. */
const [LEAST_CELL, MOST_SHARED_CELL] = [50, 80];

/** The sizes of type in show.css. */
const [NORMAL, SMALL] = [13, 11];

const canvas = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
canvas.font = `100px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
const narrowWidth = canvas.measureText("0").width / 100;

/**
 * @param {string} text
 * @param {number} size
 */
export function textWidth(text, size = NORMAL) {
  return size * (/^[ -~]*$/.test(text) ? text.length * narrowWidth : canvas.measureText(text).width / 100);
}

/** @param {Card} card */
export function headerHeight(card) {
  return card.thing?.size ? 38 : 26;
}

/** @param {Row} row */
export function shownType(row) {
  return shorten(row.type, 26);
}

/** @param {Row} row */
function labelWidth(row) {
  return (row.type ? textWidth(`${shownType(row)} `, SMALL) : 0) + textWidth(shorten(row.name, 36));
}

/** @param {Row} row */
function neededWidth(row) {
  return textWidth(row.text) + 12;
}

/**
 * @param {Card} card
 * @param {Row} row
 */
export function cellWidth(card, row) {
  return Math.max(card.cellWidth, Math.ceil(neededWidth(row)));
}

/**
 * The parts of the line under an object's title: its size, generation and address.
 * @param {Card} card
 */
export function facts({ thing }) {
  if (!thing?.size) return [];
  const size = `${grouped(thing.size)} B`;
  if (thing.generation < 0) return [size, thing.shape.kind === "string" ? "literal" : "permanent"];
  return [size, `gen ${thing.generation}`, shortAddress(thing.address)];
}

/**
 * @param {Row[]} rows
 * @param {number} top
 * @param {number} depth
 * @returns {number} The bottom of the last.
 */
function placeRows(rows, top, depth) {
  for (const row of rows) {
    const bottom =
      row.kind === "group"
        ? placeRows(row.rows, top + GROUP_HEADER + 2, depth + 1) + 5
        : top + (row.kind === "note" ? 18 : ROW);
    Object.assign(row, { top, depth, height: bottom - top });
    top = bottom;
  }
  return top;
}

/** @param {Card} card */
export function measure(card) {
  if (card.kind === "heading" || card.kind === "fold") {
    Object.assign(card, { width: textWidth(card.title, SMALL) + 2 * PADDING, height: card.kind === "fold" ? 22 : 20 });
    return;
  }
  const rows = allRows(card.rows);
  const cells = rows.filter((row) => row.kind !== "group" && row.kind !== "note");
  card.cellWidth = Math.ceil(
    Math.max(LEAST_CELL, ...cells.map(neededWidth).filter((width) => width <= MOST_SHARED_CELL)),
  );
  const bottom = placeRows(card.rows, headerHeight(card) + 3, 0);
  const widths = rows.map((row) => {
    if (row.kind === "note") return textWidth(row.text, SMALL) + 2 * INDENT * row.depth;
    return (
      labelWidth(row) +
      2 * INDENT * row.depth +
      (row.kind === "group" ? 2 * INDENT : cellWidth(card, row) + (row.name ? 10 : 0))
    );
  });
  const title = textWidth(card.title) + 12 + textWidth(card.detail, SMALL);
  const line = textWidth(facts(card).join(" · "), SMALL) + (card.opens ? BUTTON + 2 : 0);
  card.width = Math.ceil(Math.max(title, line, ...widths)) + 2 * PADDING;
  card.height = rows.length ? bottom + 4 : headerHeight(card);
}

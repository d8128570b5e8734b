// The picture as SVG. An element with data-opens folds or unfolds, and one with data-selects shows an object's bytes.
import { counted } from "#viewer/common/dom.js";
import { dotOf, routeArrows } from "#viewer/show/arrows.js";
import { MARGIN } from "#viewer/show/layout.js";
import {
  BUTTON,
  INDENT,
  PADDING,
  ROW,
  cellWidth,
  facts,
  headerHeight,
  shownType,
  textWidth,
} from "#viewer/show/measure.js";
import { sketch } from "#viewer/show/sketch.js";
import { stepNumber, steps } from "#viewer/show/timeline.js";
import { shorten } from "#viewer/show/words.js";

/** @import { Arrow } from "#viewer/show/arrows.js" */
/** @import { Card } from "#viewer/show/cards.js" */
/** @import { Thing } from "#viewer/show/data.js" */
/** @import { Column } from "#viewer/show/layout.js" */
/** @import { Row } from "#viewer/show/rows.js" */
/** @import { Scene } from "#viewer/show/scene.js" */
/** @import { Sketch } from "#viewer/show/sketch.js" */

const RADIUS = 6;
const FAR = 320;

/** @param {(string | false | undefined)[]} names */
function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/**
 * @param {string | undefined} opens
 * @param {string} label
 */
function opener(opens, label) {
  return opens ? { "data-opens": opens, role: "button", tabindex: 0, "aria-label": label } : {};
}

/**
 * @param {Row} row
 * @param {number} x
 * @param {number} y
 */
function drawLabel(row, x, y) {
  const type = row.type && sketch("tspan", { class: "type" }, `${shownType(row)} `);
  return sketch("text", { x, y, class: "label" }, type, sketch("tspan", { class: "name" }, shorten(row.name, 36)));
}

/**
 * @param {Card} card
 * @param {Row} row
 */
function drawRowParts(card, row) {
  const left = PADDING + INDENT * row.depth;
  const right = card.width - left;
  if (row.kind === "note") return [sketch("text", { x: card.width / 2, y: row.top + 13 }, row.text)];
  if (row.kind === "group")
    return [
      sketch("rect", { class: "struct", x: left, y: row.top + 2, width: right - left, height: row.height - 4, rx: 4 }),
      drawLabel(row, left + INDENT, row.top + 17),
      ...row.rows.map((inner) => drawRow(card, inner)),
    ];
  const width = row.name ? cellWidth(card, row) : right - left;
  return [
    row.name && drawLabel(row, left, row.top + 16.5),
    sketch("rect", { class: "cell", x: right - width, y: row.top + 2, width, height: ROW - 4, rx: 3 }),
    row.text && sketch("text", { class: "content", x: right - width / 2, y: row.top + 16.5 }, row.text),
    row.kind === "unassigned" && sketch("title", {}, "Not assigned yet"),
  ];
}

/**
 * @param {Card} card
 * @param {Row} row
 * @returns {Sketch}
 */
function drawRow(card, row) {
  const attributes = {
    class: classes("row", row.kind, row.isChanged && "changed"),
    "data-name": row.name,
    ...opener(row.opens, `Open ${row.name} ${row.text}`),
  };
  return sketch("g", attributes, drawRowParts(card, row));
}

/**
 * @param {Scene} scene
 * @param {Card} card
 * @param {Thing} thing
 */
function drawFacts({ happenings }, card, thing) {
  const isFresh = [false, happenings.oldGenerations.has(thing), happenings.oldAddresses.has(thing)];
  const parts = facts(card).flatMap((fact, index) => [
    index > 0 && " · ",
    sketch("tspan", { class: isFresh[index] && "updated" }, fact),
  ]);
  return sketch("text", { class: "facts", x: PADDING, y: 31 }, parts);
}

/** @param {Card} card */
function drawOpenButton(card) {
  const [x, y] = [card.width - PADDING - BUTTON + 2, 21];
  const label = card.isOpen ? "Hide the real fields" : "Show the real fields";
  const sign = `M${x + 5} ${y + 6.5}h8${card.isOpen ? "" : `M${x + 9} ${y + 2.5}v8`}`;
  return sketch(
    "g",
    { class: "open", ...opener(card.opens, label) },
    sketch("title", {}, label),
    sketch("rect", { x, y, width: BUTTON, height: 13, rx: 3 }),
    sketch("path", { d: sign }),
  );
}

/** @param {Card} card */
function drawHeader(card) {
  const [width, height] = [card.width, headerHeight(card)];
  const band = `M0 ${height}V${RADIUS}Q0 0 ${RADIUS} 0H${width - RADIUS}Q${width} 0 ${width} ${RADIUS}V${height}z`;
  const y = card.thing?.size ? 16 : 17.5;
  return [
    card.rows.length
      ? sketch("path", { class: "band", d: band })
      : sketch("rect", { class: "band", width, height, rx: RADIUS }),
    sketch("text", { class: "title", x: PADDING, y }, card.title),
    card.detail && sketch("text", { class: "corner", x: width - PADDING, y }, card.detail),
  ];
}

/**
 * @param {Scene} scene
 * @param {Card} card
 * @param {Thing | undefined} selected
 */
function drawCard(scene, card, selected) {
  const { thing, width, height } = card;
  const transform = `translate(${card.x} ${card.y})`;
  if (card.kind === "heading") return sketch("text", { class: "heading", transform, y: 15 }, card.title);
  if (!thing) {
    const parts = [sketch("rect", { width, height, rx: RADIUS }), sketch("text", { x: width / 2, y: 15 }, card.title)];
    return sketch("g", { class: "fold", transform, ...opener(card.opens, `Folded frames: ${card.title}`) }, parts);
  }
  const isNew = scene.happenings.made.has(thing) && stepNumber() > 0;
  const isCurrent = thing === steps[stepNumber()].frame;
  const selects = thing.size ? { "data-selects": thing.id, tabindex: 0, role: "group" } : {};
  const kinds = classes(
    "card",
    card.kind,
    card.remark === "unreachable" && "orphan",
    isNew && "new",
    isCurrent && "current",
    thing === selected && "selected",
  );
  return sketch(
    "g",
    { class: kinds, transform, "data-id": thing.id, "data-title": card.title, "aria-label": card.title, ...selects },
    isNew && sketch("rect", { class: "halo", x: -4, y: -4, width: width + 8, height: height + 8, rx: RADIUS + 3 }),
    sketch("rect", { class: "body", width, height, rx: RADIUS }),
    drawHeader(card),
    thing.size > 0 && drawFacts(scene, card, thing),
    card.rows.map((row) => drawRow(card, row)),
    sketch("rect", { class: "outline", width, height, rx: RADIUS }),
    card.opens && drawOpenButton(card),
    card.remark && sketch("text", { class: "remark", x: width / 2, y: height + 11 }, card.remark),
  );
}

/** @param {Arrow} arrow */
function drawCover({ target, covered }) {
  if (!covered.length) return undefined;
  const [first, last] = [covered[0], covered[covered.length - 1]];
  const inset = PADDING - 3 + INDENT * first.depth;
  const [x, y] = [target.x + inset, target.y + first.top];
  return sketch("rect", {
    class: "cover",
    x,
    y,
    width: target.width - 2 * inset,
    height: last.top + last.height - first.top,
    rx: 5,
  });
}

/**
 * A long arrow may leave the window, so its cell names its object, if there is room.
 * @param {Arrow} arrow
 */
function drawSignpost({ card, row, target }) {
  const { x, y } = dotOf(card, row);
  const label = target.thing?.size ? target.thing.label : "";
  const isFar = Math.hypot(target.x - x, target.y - y) > FAR;
  if (!isFar || textWidth(label, 10) > card.cellWidth / 2 - 6) return undefined;
  return label && sketch("text", { class: "signpost", x: x - 5, y: y + 3.5 }, label);
}

/** @param {Arrow} arrow */
function drawArrow(arrow) {
  const { card, row, target, covered } = arrow;
  const dot = dotOf(card, row);
  const kinds = classes(
    "arrow",
    row.link?.offset !== undefined && "pointer",
    row.isChanged && "changed",
    card.remark === "unreachable" && "orphan",
  );
  const ends = {
    "data-from": card.key,
    "data-name": row.name,
    "data-to": target.key,
    "data-covers": covered.map((row) => row.name).join(" "),
  };
  return sketch(
    "g",
    { class: kinds, ...ends },
    drawCover(arrow),
    drawSignpost(arrow),
    sketch("path", { class: "line", d: arrow.line }),
    sketch("path", { class: "head", d: arrow.head }),
    sketch("circle", { cx: dot.x, cy: dot.y, r: 3.5 }),
  );
}

/**
 * @param {Scene} scene
 * @param {Column[]} columns
 * @param {Thing | undefined} selected
 */
export function drawPicture(scene, columns, selected) {
  const cards = [...scene.roots, ...scene.objects];
  const divide = columns[0].right + MARGIN;
  const heapLeft = columns[1]?.left ?? divide + 68;
  const folded = scene.foldedCount ? `… ${counted(scene.foldedCount, "more object")}` : "";
  const width = Math.max(
    heapLeft + (folded ? 260 : 120),
    ...columns.filter((column) => column.cards.length).map((column) => column.right + 44),
  );
  const height = Math.max(...cards.map((card) => card.y + card.height)) + 2 * MARGIN + 8;
  const drawCards = (/** @type {Card[]} */ some) => some.map((card) => drawCard(scene, card, selected));
  const arrows = routeArrows(scene, columns).sort((a, b) => Number(a.row.isChanged) - Number(b.row.isChanged));
  const more = { class: "more", x: heapLeft + 56, y: MARGIN + 11, ...opener("objects", folded) };
  // In groups, like parts keep like places from step to step.
  const picture = sketch(
    "svg",
    { class: "picture", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "The stack and the heap" },
    sketch("rect", { class: "stacks", width: divide, height }),
    sketch("text", { class: "heading", x: heapLeft, y: MARGIN + 11 }, "Heap"),
    sketch("g", {}, folded && sketch("text", more, folded)),
    sketch("g", {}, drawCards(scene.roots)),
    sketch("g", {}, drawCards(scene.objects)),
    sketch("g", {}, arrows.map(drawArrow)),
  );
  return { picture, width, height, divide };
}

// The recorded objects in address order: as they are, and after a collection also as they were.
import { UNREACHABLE } from "#viewer/show/reach.js";
import { sketch } from "#viewer/show/sketch.js";
import { objectName, shortAddress } from "#viewer/show/words.js";

/** @import { Thing } from "#viewer/show/data.js" */
/** @import { Scene } from "#viewer/show/scene.js" */

/** @typedef {{thing: Thing, address: number, generation: number, isDead: boolean, start: number, end: number}} Piece */

const [LEFT, BAR, ROW_STEP, LABELS] = [58, 20, 66, 16];

// In bytes. A larger object, or a larger stretch of memory that is free or the library's, is drawn as if it were this.
const [LARGEST_OBJECT, LARGEST_GAP] = [160, 10];
const MOST_PIXELS_PER_BYTE = 2.6;

/**
 * @param {Omit<Piece, "start" | "end">[]} objects
 * @returns {Piece[]}
 */
function lineUp(objects) {
  let [end, address] = [0, Infinity];
  return objects
    .sort((a, b) => a.address - b.address)
    .map((object) => {
      const start = end + (object.address > address ? LARGEST_GAP : 0);
      [end, address] = [start + Math.min(object.thing.size, LARGEST_OBJECT), object.address + object.thing.size];
      return Object.assign(object, { start, end });
    });
}

/** @param {Piece} piece */
function kindOf({ isDead, thing }) {
  if (!isDead && !thing.isMadeByUser) return "library";
  return isDead ? "orphan" : thing.shape.kind === "box" ? "box" : "object";
}

/**
 * Pieces too small to see are drawn together.
 * @param {Piece[]} pieces
 * @param {number} scale
 * @param {number} y
 */
function drawPieces(pieces, scale, y) {
  const drawn = [];
  for (let index = 0; index < pieces.length;) {
    const first = pieces[index++];
    let end = first.end;
    while (index < pieces.length && (pieces[index].end - first.start) * scale < 6) end = pieces[index++].end;
    const [x, width] = [LEFT + first.start * scale, (end - first.start) * scale];
    const label = first.thing.label;
    const title = sketch("title", {}, `${objectName(first.thing)} at ${shortAddress(first.address)}`);
    const text = width > 7 * label.length + 2 && sketch("text", { x: x + width / 2, y: y + 14 }, label);
    drawn.push(
      sketch(
        "g",
        { class: `piece ${kindOf(first)}`, "data-id": first.thing.id },
        title,
        sketch("rect", { x, y, width, height: BAR }),
        text,
      ),
    );
  }
  return drawn;
}

/**
 * Names each run of one generation, with the address at which it starts.
 * @param {Piece[]} pieces
 * @param {number} scale
 * @param {number} y
 */
function drawGenerations(pieces, scale, y) {
  const starts = pieces.filter((piece, index) => piece.generation !== pieces[index - 1]?.generation).slice(0, 40);
  return starts.map((piece, index) => {
    const room =
      ((starts[index + 1]?.start ?? Math.max(pieces[pieces.length - 1].end, 300 / scale)) - piece.start) * scale;
    const text =
      room > 104
        ? `gen ${piece.generation} ${shortAddress(piece.address)}`
        : room > 36
          ? `gen ${piece.generation}`
          : "";
    return sketch("text", { class: "generation", x: LEFT + piece.start * scale, y }, text);
  });
}

/**
 * @param {Piece[]} before
 * @param {Piece[]} after
 * @param {number} scale
 */
function drawMoves(before, after, scale) {
  const origins = new Map(before.map((piece) => [piece.thing, piece]));
  const [top, bottom] = [LABELS + BAR, LABELS + ROW_STEP];
  const middleOf = (/** @type {Piece} */ piece) => LEFT + ((piece.start + piece.end) / 2) * scale;
  const stride = Math.ceil(after.length / 120);
  return after.flatMap((piece, index) => {
    const origin = origins.get(piece.thing);
    if (!origin || index % stride) return [];
    const [from, to, bend] = [middleOf(origin), middleOf(piece), (top + bottom) / 2];
    return sketch("path", {
      class: origin.address === piece.address ? "stay" : "move",
      d: `M${from} ${top}C${from} ${bend} ${to} ${bend} ${to} ${bottom}`,
    });
  });
}

/**
 * @param {Scene} scene
 * @param {number} width
 */
export function drawStrip({ heap, reach, happenings }, width) {
  const now = lineUp(
    heap.map((thing) => ({
      thing,
      address: thing.address,
      generation: thing.generation,
      isDead: reach[thing.id] === UNREACHABLE,
    })),
  );
  const hasCollected = happenings.collected !== undefined;
  const earlier = hasCollected
    ? [...heap.filter((thing) => !happenings.made.has(thing)), ...happenings.ended.filter((thing) => thing.size)]
    : [];
  const before = lineUp(
    earlier.map((thing) => ({
      thing,
      address: happenings.oldAddresses.get(thing) ?? thing.address,
      generation: happenings.oldGenerations.get(thing) ?? thing.generation,
      isDead: reach[thing.id] === UNREACHABLE,
    })),
  );
  const scale = Math.min(
    MOST_PIXELS_PER_BYTE,
    (width - LEFT - 16) / Math.max(1, now.at(-1)?.end ?? 0, before.at(-1)?.end ?? 0),
  );
  const y = LABELS + (hasCollected ? ROW_STEP : 0);
  const height = y + BAR + (hasCollected ? LABELS + 4 : 8);
  const bar = (
    /** @type {string} */ name,
    /** @type {Piece[]} */ pieces,
    /** @type {number} */ top,
    /** @type {number} */ labels,
  ) =>
    sketch(
      "g",
      { "data-bar": name },
      sketch("text", { class: "when", x: 12, y: top + 14 }, name),
      drawPieces(pieces, scale, top),
      drawGenerations(pieces, scale, labels),
    );
  const bars = hasCollected
    ? [bar("before", before, LABELS, 12), ...drawMoves(before, now, scale), bar("after", now, y, y + BAR + 13)]
    : [bar("heap", now, y, 12)];
  const attributes = { class: "strip", width, height, role: "img", "aria-label": "The heap in address order" };
  return sketch("svg", attributes, bars);
}

// The routes of arrows. They bend only in the gutters between columns, and cross a column only level and in a gap
// between its cards, so they never run over text.
import { allRows } from "#viewer/show/cards.js";
import { GAP } from "#viewer/show/layout.js";
import { INDENT, PADDING, ROW, headerHeight } from "#viewer/show/measure.js";
import { pointeeName } from "#viewer/show/words.js";

/** @import { Card } from "#viewer/show/cards.js" */
/** @import { Column } from "#viewer/show/layout.js" */
/** @import { Link, Row } from "#viewer/show/rows.js" */
/** @import { Scene } from "#viewer/show/scene.js" */

/**
 * @typedef {object} Arrow
 * @property {Card} card
 * @property {Row} row
 * @property {Card} target
 * @property {Row[]} covered What a pointer leads to. A span may cover several rows.
 * @property {string} line An SVG path, as is the next.
 * @property {string} head
 */

const HEAD = 8;
const LANE = 5;
const CLEARANCE = 11;

/** An arrow that climbs or drops further than this within a gutter runs straight, on a track of its own. */
const LONGEST_CURVE = 190;
const [TRACK, CORNER] = [7, 9];

/**
 * The middle of a row's cell.
 * @param {Card} card
 * @param {Row} row
 */
export function dotOf(card, row) {
  return { x: card.x + card.width - PADDING - INDENT * row.depth - card.cellWidth / 2, y: card.y + row.top + ROW / 2 };
}

/**
 * A struct and its first field have one address, so the pointer's type decides between them.
 * @param {Card} card
 * @param {Link} link
 */
function coveredRows(card, { target, offset, shape, span = 1 }) {
  if (offset === undefined) return [];
  const rows = allRows(card.rows).filter((row) => row.place?.thing === target);
  if (target.shape.kind === "string") return rows;
  const start = (/** @type {Row} */ row) => row.place?.offset ?? 0;
  const size = (/** @type {Row} */ row) => row.place?.shape.size ?? 0;
  const around = rows.filter((row) => start(row) <= offset && offset < start(row) + size(row));
  const first = around.find((row) => row.place?.shape.name === pointeeName(shape));
  if (!first)
    return target.shape.kind === "box" && target.shape.name === pointeeName(shape) ? card.rows : around.slice(-1);
  return rows.filter(
    (row) => row.depth === first.depth && start(row) >= offset && start(row) < offset + Math.max(1, span) * size(first),
  );
}

/** Hands out the lanes in which arrows cross columns, and the tracks on which they run along gutters. */
class Crossings {
  constructor() {
    /** @type {Map<Column, {y: number, target: object}[]>} */
    this.lanes = new Map();
    /** @type {{x: number, top: number, bottom: number, end: number}[]} */
    this.tracks = [];
  }

  /**
   * The leftmost track of a gutter that is free from `start` to `end`, or that other arrows follow to the same end.
   * @param {number} left
   * @param {number} right
   * @param {number} start
   * @param {number} end
   */
  takeTrack(left, right, start, end) {
    const [top, bottom] = [Math.min(start, end), Math.max(start, end)];
    const others = this.tracks.filter((track) => track.top < bottom && top < track.bottom && track.end !== end);
    let best = { x: (left + right) / 2, users: Infinity };
    for (let x = left + CORNER + 6; x <= right - CORNER; x += TRACK) {
      const users = others.filter((track) => track.x === x).length;
      if (users < best.users) best = { x, users };
    }
    this.tracks.push({ x: best.x, top, bottom, end });
    return best.x;
  }

  /**
   * @param {Column} column
   * @param {number} wanted
   * @param {object} target
   */
  take(column, wanted, target) {
    const lanes = this.lanes.get(column) ?? [];
    this.lanes.set(column, lanes);
    const shared = lanes.find((lane) => lane.target === target && Math.abs(lane.y - wanted) < 4 * GAP);
    if (shared) return shared.y;
    let best = { y: wanted, cost: Infinity };
    for (let index = 0; index <= column.cards.length; index++) {
      const [above, below] = [column.cards[index - 1], column.cards[index]];
      const top = above ? above.y + above.height + (above.remark ? CLEARANCE + 5 : CLEARANCE) : GAP + 2;
      const bottom = below ? below.y - CLEARANCE : Infinity;
      const nearest = Math.min(Math.max(wanted, top), bottom);
      for (let lane = -4; lane <= 4 && top <= bottom; lane++) {
        const y = nearest + lane * LANE;
        const cost = Math.abs(y - wanted) + 60 * lanes.filter((other) => Math.abs(other.y - y) < LANE - 1).length;
        if (y >= top && y <= bottom && cost < best.cost) best = { y, cost };
      }
    }
    lanes.push({ y: best.y, target });
    return best.y;
  }
}

/** Builds a path that is level wherever it is outside a gutter. */
class Route {
  /**
   * @param {{x: number, y: number}} start
   * @param {Crossings} crossings
   */
  constructor({ x, y }, crossings) {
    this.crossings = crossings;
    this.x = x;
    this.y = y;
    this.path = `M${x} ${y}`;
  }

  /** @param {number} x */
  level(x) {
    this.path += `H${x}`;
    this.x = x;
  }

  /**
   * To the other side of a gutter.
   * @param {number} x
   * @param {number} y
   */
  cross(x, y) {
    if (x > this.x && Math.abs(y - this.y) > LONGEST_CURVE) {
      const [track, bend] = [this.crossings.takeTrack(this.x, x, this.y, y), Math.sign(y - this.y) * CORNER];
      this.path += `H${track - CORNER}q${CORNER} 0 ${CORNER} ${bend}V${y - bend}q0 ${bend} ${CORNER} ${bend}H${x}`;
    } else {
      const middle = (this.x + x) / 2;
      this.path += `C${middle} ${this.y} ${middle} ${y} ${x} ${y}`;
    }
    [this.x, this.y] = [x, y];
  }

  /**
   * Out into the gutter on the right, and back.
   * @param {number} x
   * @param {number} y
   */
  turn(x, y) {
    const reach = Math.max(this.x, x) + Math.min(46, 16 + Math.abs(y - this.y) / 7);
    this.path += `C${reach} ${this.y} ${reach} ${y} ${x} ${y}`;
    [this.x, this.y] = [x, y];
  }
}

/**
 * Crosses a column leftwards, as far as `x`. The first is the one that the arrow starts in.
 * @param {Route} path
 * @param {Column} column
 * @param {number} y
 */
function crossBack(path, column, y, x = column.left) {
  if (path.x === column.right) path.turn(column.right, y);
  else path.cross(column.right, y);
  path.level(x);
}

/**
 * A reference that leads back ends at the bottom or the top of its object, which leaves the gutters to those that lead
 * on.
 * @param {Column[]} columns
 * @param {Crossings} crossings
 * @param {Scene["links"][number]} link
 * @param {Route} path
 */
function routeBack(columns, crossings, { card, target }, path) {
  const isFromBelow = target.y < card.y + card.height / 2;
  const [edge, outward] = isFromBelow ? [target.y + target.height, 1] : [target.y, -1];
  const lane = edge + outward * (CLEARANCE + 4);
  for (let number = card.column; number > target.column; number--)
    crossBack(path, columns[number], crossings.take(columns[number], lane, target));
  const [x, y] = [target.x + target.width - 16, crossings.take(columns[target.column], lane, target)];
  crossBack(path, columns[target.column], y, x + HEAD);
  const line = `${path.path}Q${x} ${y} ${x} ${edge + outward * (HEAD - 1)}`;
  return { line, head: `M${x} ${edge}l-4 ${outward * HEAD}h8z` };
}

/**
 * @param {Column[]} columns
 * @param {Crossings} crossings
 * @param {Scene["links"][number]} link
 * @param {Row | undefined} aim
 */
function route(columns, crossings, link, aim) {
  const { card, row, target } = link;
  const path = new Route(dotOf(card, row), crossings);
  path.level(columns[card.column].right);
  if (target.column < card.column && !aim) return routeBack(columns, crossings, link, path);

  const isForward = target.column > card.column;
  // An arrow that comes back to a row passes above the one that may leave from it.
  const endY = target.y + (aim ? aim.top + ROW / 2 - (isForward || !aim.link ? 0 : 6) : headerHeight(target) / 2);
  const inset = aim ? PADDING - 3 + INDENT * aim.depth : 0;
  const tip = isForward ? target.x + inset : target.x + target.width - inset;
  for (let number = card.column; number > target.column; number--)
    crossBack(path, columns[number], crossings.take(columns[number], endY, aim ?? target));
  for (let number = card.column + 1; number < target.column; number++) {
    path.cross(columns[number].left, crossings.take(columns[number], endY, aim ?? target));
    path.level(columns[number].right);
  }
  const back = isForward ? -HEAD : HEAD;
  const edge = isForward ? columns[target.column].left + back : Math.max(columns[target.column].right, tip + back);
  if (target.column === card.column) path.turn(edge, endY);
  else path.cross(edge, endY);
  path.level(tip + back);
  return { line: path.path, head: `M${tip} ${endY}l${back} -4v8z` };
}

/**
 * @param {Scene} scene
 * @param {Column[]} columns
 * @returns {Arrow[]}
 */
export function routeArrows(scene, columns) {
  const crossings = new Crossings();
  const span = (/** @type {Scene["links"][number]} */ { card, target }) => Math.abs(target.column - card.column);
  const drop = (/** @type {Scene["links"][number]} */ { target }) => -target.y;
  // Short arrows get the lanes nearest the cards, and those that end lowest get the leftmost tracks.
  return scene.links
    .toSorted((a, b) => span(a) - span(b) || drop(a) - drop(b))
    .map((link) => {
      const covered = coveredRows(link.target, /** @type {Link} */ (link.row.link));
      return { ...link, covered, ...route(columns, crossings, link, covered[0]) };
    });
}

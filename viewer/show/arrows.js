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

/** Hands out the heights at which arrows cross columns, a lane for each target. */
class Crossings {
  constructor() {
    /** @type {Map<Column, {y: number, target: object}[]>} */
    this.lanes = new Map();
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
      const top = above ? above.y + above.height + (above.remark ? 14 : 8) : GAP + 6;
      const bottom = below ? below.y - 7 : Infinity;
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
  /** @param {{x: number, y: number}} start */
  constructor({ x, y }) {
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
    const middle = (this.x + x) / 2;
    this.path += `C${middle} ${this.y} ${middle} ${y} ${x} ${y}`;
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
 * @param {Column[]} columns
 * @param {Crossings} crossings
 * @param {Scene["links"][number]} link
 * @param {Row | undefined} aim
 */
function route(columns, crossings, { card, row, target }, aim) {
  const isForward = target.column > card.column;
  // An arrow that comes back to a row passes above the one that may leave from it.
  const endY = target.y + (aim ? aim.top + ROW / 2 - (isForward || !aim.link ? 0 : 6) : headerHeight(target) / 2);
  const inset = aim ? PADDING - 3 + INDENT * aim.depth : 0;
  const tip = isForward ? target.x + inset : target.x + target.width - inset;
  const path = new Route(dotOf(card, row));
  path.level(columns[card.column].right);
  const count = Math.abs(target.column - card.column);
  for (let crossed = isForward ? 1 : 0; crossed < count; crossed++) {
    const column = columns[card.column + (isForward ? crossed : -crossed)];
    const y = crossings.take(column, path.y + (endY - path.y) / (count - crossed + 1), aim ?? target);
    if (crossed) path.cross(isForward ? column.left : column.right, y);
    else path.turn(column.right, y);
    path.level(isForward ? column.right : column.left);
  }
  const back = isForward ? -HEAD : HEAD;
  const edge = isForward ? columns[target.column].left + back : Math.max(columns[target.column].right, tip + back);
  if (count) path.cross(edge, endY);
  else path.turn(edge, endY);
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
  return scene.links.map((link) => {
    const covered = coveredRows(link.target, /** @type {Link} */ (link.row.link));
    return { ...link, covered, ...route(columns, crossings, link, covered[0]) };
  });
}

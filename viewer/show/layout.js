// Where cards go. The stacks are a column, and the heap is a forest that grows to the right of it, a column a level.
//
// A small run is planned as a whole, so that each object has one place from the start, which suits what it will be
// linked to. In a large run, an object keeps its place for as long as it stays in the picture.
import { IS_SMALL, buildScene } from "#viewer/show/scene.js";
import { seek, steps } from "#viewer/show/timeline.js";

/** @import { Card } from "#viewer/show/cards.js" */
/** @import { Scene } from "#viewer/show/scene.js" */

/** @typedef {{column: number, y: number}} Spot */
/** @typedef {{left: number, right: number, cards: Card[]}} Column Its cards are in order from the top. */

/**
 * An object as one or more scenes have it.
 * @typedef {object} Node
 * @property {Card} card
 * @property {number} width
 * @property {number} height
 * @property {number} rootWeight In how many scenes a variable leads straight to it.
 * @property {number | undefined} rootY Where the highest such arrow starts.
 * @property {Map<string, {weight: number, top: number}>} edges
 * @property {Node[]} children
 */

export const MARGIN = 16;
export const GAP = 32;
const FIRST_GUTTER = 84;
const GUTTER = 56;
const TOP = 46;

/** A root stays in sight of the stack, however tall its tree is. */
const MOST_ROOT_DROP = 260;
const [MOST_COLUMNS, LONGEST_CHAIN] = [12, 4];
const [MOST_PLANNED_OBJECTS, MOST_SAMPLES] = [110, 160];

/** @param {Card[]} roots */
function stackRoots(roots) {
  let y = MARGIN - 4;
  for (const card of roots) {
    if (card.kind === "heading" && card !== roots[0]) y += 12;
    card.y = y;
    y += card.height + 8;
  }
}

/**
 * @param {Map<string, Node>} nodes
 * @param {Scene} scene
 */
function addScene(nodes, scene) {
  for (const card of scene.objects) {
    const node = nodes.get(card.key) ?? {
      card,
      width: 0,
      height: 0,
      rootWeight: 0,
      rootY: undefined,
      edges: new Map(),
      children: [],
    };
    nodes.set(
      card.key,
      Object.assign(node, { width: Math.max(node.width, card.width), height: Math.max(node.height, card.height) }),
    );
  }
  for (const { card, row, target } of scene.links) {
    const [from, to] = [nodes.get(card.key), nodes.get(target.key)];
    if (from && to && from !== to)
      from.edges.set(target.key, { weight: (from.edges.get(target.key)?.weight ?? 0) + 1, top: row.top });
    if (!from && to)
      Object.assign(to, { rootWeight: to.rootWeight + 1, rootY: Math.min(to.rootY ?? Infinity, card.y + row.top) });
  }
}

/**
 * Gives the roots: those that nothing on the heap leads to, and then whichever a variable holds longest.
 * @param {Map<string, Node>} nodes
 */
function growForest(nodes) {
  // What a variable holds does not move behind a helper of the library's, such as an enumerator.
  for (const { card, edges } of nodes.values())
    if (card.thing?.shape.library && !card.thing.isMadeByUser && card.rows.at(-1)?.kind !== "note")
      for (const key of edges.keys()) if (nodes.get(key)?.rootWeight) edges.delete(key);
  /** @type {Map<string, number>} */
  const strongest = new Map();
  for (const node of nodes.values())
    for (const [key, { weight }] of node.edges) strongest.set(key, Math.max(weight, strongest.get(key) ?? 0));
  const isLinked = (/** @type {Node} */ node) => Number(strongest.has(node.card.key));
  const candidates = [...nodes.values()].sort((a, b) => isLinked(a) - isLinked(b) || b.rootWeight - a.rootWeight);
  // A state machine stays beside the frames that run it.
  const isRunning = (/** @type {Node} */ node) =>
    node.rootWeight > 0 && node.card.thing?.shape.role === "state machine";
  const roots = candidates.filter(isRunning);
  const taken = new Set(roots);
  /**
   * A node of the same type is followed at once, which makes a row of a list that is linked both ways.
   * @param {Node} node
   */
  function adopt(node) {
    const later = [];
    for (const [key, { weight }] of [...node.edges].sort(([, a], [, b]) => a.top - b.top)) {
      const child = /** @type {Node} */ (nodes.get(key));
      if (taken.has(child) || 4 * weight < (strongest.get(key) ?? 0)) continue;
      taken.add(child);
      node.children.push(child);
      if (child.card.title === node.card.title && child.edges.has(node.card.key)) adopt(child);
      else later.push(child);
    }
    queue.push(...later);
  }
  const queue = [...roots];
  for (let next = 0; next < queue.length || taken.size < nodes.size; next++) {
    const root = next === queue.length && candidates.find((node) => !taken.has(node));
    if (root) {
      taken.add(root);
      roots.push(root);
      queue.push(root);
    }
    adopt(queue[next]);
  }
  return roots.sort((a, b) => Number(a.card.key) - Number(b.card.key));
}

/**
 * A tidy tree for each root: a parent lies level with the middle of its children. A long chain wraps, as text does.
 * @param {Map<string, Node>} nodes
 */
function arrange(nodes) {
  /** @type {Map<string, Spot>} */
  const spots = new Map();
  const floors = Array.from({ length: MOST_COLUMNS + 1 }, () => TOP);
  /** @type {{node: Node, column: number}[]} */
  const wrapped = [];
  /**
   * @param {Node} node
   * @param {number} column
   * @param {number} wanted
   * @param {number} chain How many of its ancestors in a row have one child, of their own type.
   * @returns {number}
   */
  function place(node, column, wanted, chain) {
    let y = Math.max(wanted, floors[column]);
    const length = node.children.length === 1 && node.children[0].card.title === node.card.title ? chain + 1 : 0;
    if (length >= LONGEST_CHAIN || column === MOST_COLUMNS) {
      wrapped.push(
        ...node.children.map((child) => ({ node: child, column: Math.max(1, length ? column - chain : 1) })),
      );
    } else if (node.children.length) {
      const spread = node.children.slice(0, -1).reduce((sum, child) => sum + child.height + GAP, 0);
      const tops = node.children.map((child) => place(child, column + 1, y - spread / 2, length));
      const middle = (tops[0] + tops[tops.length - 1]) / 2;
      y = Math.max(y, column === 1 ? Math.min(middle, y + MOST_ROOT_DROP) : middle);
    }
    spots.set(node.card.key, { column, y });
    floors[column] = y + node.height + GAP;
    return y;
  }
  for (const root of growForest(nodes)) {
    place(root, 1, (root.rootY ?? 0) - 7, 0);
    for (const { node, column } of wrapped)
      place(node, column, Math.max(...floors.slice(column, column + LONGEST_CHAIN)) + 8, 0);
    wrapped.length = 0;
  }
  return spots;
}

export class Layout {
  /** Moves the timeline. */
  constructor() {
    /** @type {Map<string, Spot>} */
    this.planned = new Map();
    /** @type {Map<string, Spot>} */
    this.latest = new Map();
    /** @type {number[]} By column. They never shrink while objects stay where they are. */
    this.widths = [180];
    this.height = 0;
    if (IS_SMALL) this.plan();
  }

  plan() {
    /** @type {Map<string, Node>} */
    const nodes = new Map();
    const count = Math.min(steps.length, MOST_SAMPLES);
    let [stackWidth, stackHeight] = [0, 0];
    for (let sample = 0; sample < count; sample++) {
      seek(Math.round((sample * (steps.length - 1)) / Math.max(1, count - 1)));
      const scene = buildScene(new Map());
      stackRoots(scene.roots);
      addScene(nodes, scene);
      if (nodes.size > MOST_PLANNED_OBJECTS) return;
      stackWidth = Math.max(stackWidth, ...scene.roots.map((card) => card.width));
      stackHeight = Math.max(stackHeight, ...scene.roots.map((card) => card.y + card.height));
    }
    this.planned = arrange(nodes);
    this.widen(0, stackWidth);
    this.height = stackHeight;
    for (const [key, node] of nodes) {
      const { column, y } = /** @type {Spot} */ (this.planned.get(key));
      this.widen(column, node.width);
      this.height = Math.max(this.height, y + node.height);
    }
  }

  /**
   * @param {number} column
   * @param {number} width
   */
  widen(column, width) {
    while (this.widths.length <= column) this.widths.push(0);
    this.widths[column] = Math.max(this.widths[column], width);
  }

  /**
   * The first gap, beside the card that leads to it, in which an object fits.
   * @param {Scene} scene
   * @param {Card} card
   * @param {Set<Card>} placed
   * @returns {Spot}
   */
  findRoom(scene, card, placed) {
    const link = scene.links.find((link) => link.target === card && placed.has(link.card));
    const column = link && link.card.column < MOST_COLUMNS ? link.card.column + 1 : 1;
    const neighbours = [...placed].filter((other) => other.column === column).sort((a, b) => a.y - b.y);
    let y = Math.max(TOP, link ? link.card.y + (link.card.column ? 0 : link.row.top - 7) : 0);
    for (const other of neighbours) if (other.y < y + card.height + GAP) y = Math.max(y, other.y + other.height + GAP);
    return { column, y };
  }

  /** @param {Scene} scene */
  chooseSpots(scene) {
    const known = (/** @type {Card} */ card) => this.planned.get(card.key) ?? this.latest.get(card.key);
    if (!this.planned.size && 2 * scene.objects.filter(known).length < scene.objects.length) {
      const nodes = new Map();
      addScene(nodes, scene);
      this.latest = arrange(nodes);
      this.widths.length = 1;
    }
    const placed = new Set([
      ...scene.roots,
      ...scene.objects.filter(known).map((card) => Object.assign(card, known(card))),
    ]);
    for (const card of scene.objects)
      if (!placed.has(card)) placed.add(Object.assign(card, this.findRoom(scene, card, placed)));
    this.latest = new Map(scene.objects.map(({ key, column, y }) => [key, { column, y }]));
  }

  /**
   * Sets every card's place. One that has grown pushes those beneath it down.
   * @param {Scene} scene
   * @returns {Column[]}
   */
  apply(scene) {
    stackRoots(scene.roots);
    this.chooseSpots(scene);
    const cards = [...scene.roots, ...scene.objects];
    for (const card of cards) this.widen(card.column, card.width);
    let left = MARGIN;
    return this.widths.map((width, number) => {
      const column = {
        left,
        right: left + width,
        cards: cards.filter((card) => card.column === number).sort((a, b) => a.y - b.y),
      };
      let floor = 0;
      for (const card of column.cards) {
        Object.assign(card, number ? { x: left, y: Math.round(Math.max(card.y, floor)) } : { x: left, width });
        floor = card.y + card.height + GAP;
      }
      left = column.right + (number ? GUTTER : FIRST_GUTTER);
      return column;
    });
  }
}

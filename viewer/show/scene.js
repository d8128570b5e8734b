// What the current step's picture holds, and what it folds away.
import { counted } from "#viewer/common/dom.js";
import { allRows, frameCard, makeCard, objectCard, staticsCard } from "#viewer/show/cards.js";
import { things } from "#viewer/show/data.js";
import { measure } from "#viewer/show/measure.js";
import { BY_LIBRARY, BY_TEMPORARY, BY_VARIABLE, UNREACHABLE, findReach } from "#viewer/show/reach.js";
import { existingThings, happenings, stepNumber, steps } from "#viewer/show/timeline.js";
import { shortName, shorten, targetName } from "#viewer/show/words.js";

/** @import { Card } from "#viewer/show/cards.js" */
/** @import { Thing } from "#viewer/show/data.js" */
/** @import { Row, View } from "#viewer/show/rows.js" */
/** @import { Happenings } from "#viewer/show/timeline.js" */

/**
 * @typedef {object} Scene
 * @property {Card[]} roots The statics and the stacks, top to bottom.
 * @property {Card[]} objects Each after one that leads to it, if any does.
 * @property {{card: Card, row: Row, target: Card}[]} links
 * @property {Thing[]} heap Every recorded object that the collector manages.
 * @property {number} foldedCount Of the user's objects.
 * @property {Uint8Array} reach
 * @property {Happenings} happenings
 */

/** A small run is drawn more nearly whole. */
export const IS_SMALL = things.length <= 5000;

const MOST_OBJECTS = IS_SMALL ? 64 : 40;
const MORE_OBJECTS = 16;
const MOST_LOOSE_OBJECTS = 12;
const MOST_CHANGED_OBJECTS = 4;
const [OUTER_FRAMES, INNER_FRAMES, MORE_FRAMES] = [3, 6, 20];
const MOST_THREADS = 8;

const REMARKS = new Map([
  [UNREACHABLE, "unreachable"],
  [BY_TEMPORARY, "held by a temporary"],
  [BY_LIBRARY, "held by the library"],
]);

/**
 * @param {View} view
 * @param {Thing} frame
 */
function callerCards(view, frame) {
  const { callers, callerCount = 0 } = frame.particulars;
  if (!callers) return [];
  const opens = `${frame.id} callers`;
  const isOpen = view.opened.has(opens);
  const more = callerCount - (isOpen ? callers.length : 1);
  const titles = (isOpen ? callers : callers.slice(0, 1)).map((name) => shorten(shortName(name), 30));
  if (more) titles.push(`${titles.pop()} +${more}`);
  return titles.map((title, index) => makeCard("fold", `${opens} ${index}`, { title, opens, isOpen }));
}

/**
 * @param {View} view
 * @param {Thing[]} frames Outermost first.
 * @param {Thing[]} blocks
 */
function stackCards(view, frames, blocks) {
  const opens = `${frames[0].thread} frames`;
  const firstInner = frames.length - INNER_FRAMES - MORE_FRAMES * (view.opened.get(opens) ?? 0);
  const cardsOf = (/** @type {Thing} */ frame) => [
    ...callerCards(view, frame),
    frameCard(
      view,
      frame,
      blocks.filter((block) => block.particulars.owner === frame.id),
    ),
  ];
  if (firstInner <= OUTER_FRAMES + 1) return frames.flatMap(cardsOf);
  const fold = makeCard("fold", opens, { title: `… ${counted(firstInner - OUTER_FRAMES, "more frame")}`, opens });
  return [...frames.slice(0, OUTER_FRAMES).flatMap(cardsOf), fold, ...frames.slice(firstInner).flatMap(cardsOf)];
}

/**
 * @param {View} view
 * @param {Thing[]} roots
 */
function rootCards(view, roots) {
  const statics = roots
    .filter((thing) => thing.shape.kind === "statics")
    .map((thing) => staticsCard(view, thing))
    .filter((card) => card.rows.length);
  const cards = statics.length ? [makeCard("heading", "statics", { title: "Statics" }), ...statics] : [];
  const blocks = roots.filter((thing) => thing.particulars.owner && view.pointedAt.has(thing));
  const frames = roots.filter((thing) => thing.shape.kind === "frame");
  const stacks = Map.groupBy(frames, (frame) => frame.thread);
  const threads = [...stacks.keys()].sort((a, b) => a - b);
  const isShown = (/** @type {number} */ thread, /** @type {number} */ index) =>
    index < MOST_THREADS || thread === steps[stepNumber()].thread || view.opened.has("threads");
  for (const thread of threads.filter(isShown)) {
    const title = threads.length === 1 && thread === 1 ? "Stack" : `Stack of thread ${thread}`;
    cards.push(
      makeCard("heading", `thread ${thread}`, { title }),
      ...stackCards(view, stacks.get(thread) ?? [], blocks),
    );
  }
  const hidden = threads.length - threads.filter(isShown).length;
  if (hidden)
    cards.push(makeCard("fold", "threads", { title: `… ${counted(hidden, "more thread")}`, opens: "threads" }));
  return threads.length ? cards : [...cards, makeCard("heading", "thread 1", { title: "Stack" })];
}

/** @param {Thing[]} roots */
function findPointedAt(roots) {
  /** @type {Map<Thing, number[]>} */
  const pointedAt = new Map();
  for (const root of roots)
    for (const value of root.values)
      if (Array.isArray(value))
        pointedAt.set(things[value[0]], [...(pointedAt.get(things[value[0]]) ?? []).slice(-4), value[1]]);
  return pointedAt;
}

/** Chooses the objects to draw, breadth first. */
class Chooser {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    /** @type {Map<Thing, Card>} */
    this.cards = new Map();
  }

  /**
   * @param {Thing} thing
   * @param {Card[]} queue
   */
  add(thing, queue) {
    if (this.cards.has(thing) || !thing.size || !thing.exists) return;
    const card = objectCard(this.view, thing);
    this.cards.set(thing, card);
    queue.push(card);
  }

  /**
   * @param {Card[]} queue
   * @param {number} room How many objects it may add.
   */
  follow(queue, room) {
    const most = this.cards.size + room;
    for (const card of queue)
      for (const { link } of allRows(card.rows)) if (link && this.cards.size < most) this.add(link.target, queue);
  }

  /**
   * @param {Thing[]} starts
   * @param {number} room How many more they may lead to.
   */
  addFrom(starts, room) {
    /** @type {Card[]} */
    const queue = [];
    for (const thing of starts) this.add(thing, queue);
    this.follow(queue, room);
  }
}

/**
 * @param {View} view
 * @param {Card[]} roots
 * @param {Thing[]} heap
 * @param {Uint8Array} reach
 * @param {Happenings} happened
 */
function chooseObjects(view, roots, heap, reach, happened) {
  const chooser = new Chooser(view);
  chooser.follow(roots.toReversed(), MOST_OBJECTS);
  for (const key of view.opened.keys())
    if (key.startsWith("from ")) chooser.addFrom([things[Number(key.slice("from ".length))]], MORE_OBJECTS);
  if (happened.thrown) chooser.addFrom([happened.thrown], MORE_OBJECTS);
  const hasRoom = chooser.cards.size < MOST_OBJECTS;

  // The rest of the user's: garbage, and what only a temporary, the library or a folded object leads to.
  const rest = heap.filter((thing) => !chooser.cards.has(thing) && isOfInterest(thing, reach));
  const changed = rest.filter((thing) => happened.made.has(thing) || happened.oldValues.has(thing));
  const isLoose = (/** @type {Thing} */ thing) =>
    reach[thing.id] !== BY_VARIABLE || (hasRoom && rest.length <= MOST_LOOSE_OBJECTS);
  const room = MOST_LOOSE_OBJECTS + MORE_OBJECTS * (view.opened.get("objects") ?? 0);
  const held = rest
    .filter((thing) => reach[thing.id] === BY_TEMPORARY)
    .slice(-Math.max(1, MOST_OBJECTS - chooser.cards.size));
  const loose = (view.opened.has("objects") ? rest : rest.filter(isLoose)).slice(-room);
  chooser.addFrom([...held, ...loose, ...changed.slice(-MOST_CHANGED_OBJECTS)], MORE_OBJECTS);
  return {
    objects: [...chooser.cards.values()],
    foldedCount: rest.filter((thing) => !chooser.cards.has(thing)).length,
  };
}

/**
 * Whether an object is drawn even if no arrow leads to it. The library's are not, while they are in use, nor are the
 * delegates that the compiler caches.
 * @param {Thing} thing
 * @param {Uint8Array} reach
 */
function isOfInterest(thing, reach) {
  const { role, library, kind } = thing.shape;
  if (role === "plumbing" || (role === "delegate" && reach[thing.id] !== UNREACHABLE)) return false;
  if (thing.isMadeByUser || (kind === "object" && !library)) return true;
  return reach[thing.id] === UNREACHABLE && wasDrawn.has(thing);
}

/** @type {Set<Thing>} The library's objects that some step draws. Only those are drawn as garbage. */
const wasDrawn = new Set();

/**
 * A link whose target is folded away names it instead.
 * @param {Card[]} cards
 */
function resolveLinks(cards) {
  const byThing = new Map(cards.map((card) => [card.thing, card]));
  return cards.flatMap((card) =>
    allRows(card.rows).flatMap((row) => {
      if (!row.link) return [];
      const { target, offset, shape } = row.link;
      const found = byThing.get(things[target.particulars.owner ?? target.id]);
      if (found) return [{ card, row, target: found }];
      const name = offset === undefined ? target.label : targetName(shape, [target.id, offset]);
      Object.assign(row, {
        kind: "value",
        text: `→ ${name}`,
        link: undefined,
        opens: target.size ? `from ${target.id}` : undefined,
      });
      return [];
    }),
  );
}

/**
 * @param {Map<string, number>} opened
 * @returns {Scene}
 */
export function buildScene(opened) {
  const existing = existingThings();
  const happened = happenings();
  const reach = findReach(existing);
  const rootThings = existing.filter((thing) => !thing.size);
  const view = { opened, oldValues: happened.oldValues, pointedAt: findPointedAt(rootThings) };
  const roots = rootCards(view, rootThings);
  const heap = existing.filter((thing) => thing.size && thing.generation >= 0);
  const { objects, foldedCount } = chooseObjects(view, roots, heap, reach, happened);
  for (const card of objects) {
    const thing = /** @type {Thing} */ (card.thing);
    wasDrawn.add(thing);
    card.remark = thing.generation < 0 || thing === happened.thrown ? undefined : REMARKS.get(reach[thing.id]);
  }
  const links = resolveLinks([...roots, ...objects]);
  const targets = new Set(links.map((link) => link.target));
  for (const card of objects)
    if (!targets.has(card) && card.thing !== happened.thrown) card.remark ??= "held out of sight";
  // Of a structure that is kept alive from out of sight, only the top says so.
  for (const { card, target } of links)
    if (card.remark !== undefined && target.remark !== "unreachable" && objects.indexOf(card) < objects.indexOf(target))
      target.remark &&= "";
  for (const card of [...roots, ...objects]) measure(card);
  return { roots, objects, links, heap, foldedCount, reach, happenings: happened };
}

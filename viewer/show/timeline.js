// Moving between steps. Applying a change swaps its value with the thing's, so applying it again undoes it.
import { data, pointAt, things } from "#viewer/show/data.js";

/** @import { Note, Point, Thing, Value } from "#viewer/show/data.js" */

// The keys and kinds of src/inspect/recording/recording.h.
const PROPERTIES = /** @type {const} */ (["exists", "address", "generation", "sync", "offset", "holds", "unassigned"]);
const [EXISTS, ADDRESS, GENERATION, UNASSIGNED] = [-1, -2, -3, -7];
const [STEP, NOTE, OUTPUT, COLLECTION, THROWN] = [-8, -9, -10, -11, -12];
const KINDS = /** @type {const} */ (["line", "return", "throw", "end"]);

/**
 * @typedef {object} Step
 * @property {typeof KINDS[number]} kind
 * @property {number} thread
 * @property {Thing | undefined} frame The thread's innermost.
 * @property {number} depth
 * @property {number} offset In that frame's CIL.
 * @property {number} end The index that follows its changes.
 * @property {number} lastId Of the things made so far.
 * @property {number} outputLength
 */

const changes = data.changes;
let position = 1;
let current = -1;

/** @type {Step[]} */
export const steps = [];

/** All that the program wrote. */
export let output = "";

/** @param {number} index */
function swap(index) {
  const key = changes[index + 1];
  if (key < -PROPERTIES.length) return;
  /** @type {any} */
  const holder = key >= 0 ? things[changes[index]].values : things[changes[index]];
  const name = key >= 0 ? key : PROPERTIES[-1 - key];
  const old = holder[name];
  holder[name] = changes[index + 2];
  changes[index + 2] = old;
}

function indexSteps() {
  /** @type {Map<number, Thing[]>} */
  const stacks = new Map();
  const stackOf = (/** @type {number} */ thread) => stacks.get(thread) ?? stacks.set(thread, []).get(thread) ?? [];
  let lastId = 0;
  for (; position < changes.length; position += 3) {
    const [id, key, value] = [changes[position], changes[position + 1], changes[position + 2]];
    swap(position);
    if (key === EXISTS) {
      lastId = Math.max(lastId, id);
      if (things[id].shape.kind === "frame" && value) stackOf(things[id].thread).push(things[id]);
      else if (things[id].shape.kind === "frame") stackOf(things[id].thread).pop();
    } else if (key === OUTPUT) {
      output += value;
    } else if (key === STEP) {
      const frame = stackOf(id).at(-1);
      const [depth, offset, end] = [stackOf(id).length, frame?.offset ?? 0, position + 3];
      steps.push({ kind: KINDS[value], thread: id, frame, depth, offset, end, lastId, outputLength: output.length });
    }
  }
  current = steps.length - 1;
}

indexSteps();

/**
 * Puts every thing as it is at that step.
 * @param {number} number
 */
export function seek(number) {
  const end = steps[number].end;
  for (; position < end; position += 3) swap(position);
  while (position > end) swap((position -= 3));
  current = number;
}

export function stepNumber() {
  return current;
}

/** In the order of their making. */
export function existingThings() {
  const found = [];
  for (let id = 1; id <= steps[current].lastId; id++) if (things[id].exists) found.push(things[id]);
  return found;
}

/**
 * @param {Step} step
 * @returns {Point | undefined}
 */
export function pointOf(step) {
  return step.frame && pointAt(step.frame.shape, step.offset);
}

/**
 * What happened between the step before and the current one.
 * @typedef {object} Happenings
 * @property {Set<Thing>} made
 * @property {Thing[]} ended
 * @property {Map<Thing, Map<number, Value>>} oldValues
 * @property {Map<Thing, number>} oldAddresses Of the objects that moved.
 * @property {Map<Thing, number>} oldGenerations
 * @property {Note[]} notes
 * @property {number} [collected] The oldest generation.
 * @property {Thing} [thrown]
 */

/**
 * @param {Happenings} found
 * @param {Thing} thing
 * @param {number} leaf
 * @param {Value} old
 */
function noteOldValue({ oldValues }, thing, leaf, old) {
  oldValues.set(thing, (oldValues.get(thing) ?? new Map()).set(leaf, old));
}

/**
 * A hoisted local has changed when it is first assigned, even to zero.
 * @param {Happenings} found
 * @param {Thing} thing
 * @param {number[]} wereUnassigned
 */
function noteAssigned(found, thing, wereUnassigned) {
  for (const leaf of wereUnassigned)
    if (!thing.values[leaf] && !thing.unassigned.includes(leaf)) noteOldValue(found, thing, leaf, 0);
}

export function happenings() {
  /** @type {Happenings} */
  const found = {
    made: new Set(),
    ended: [],
    oldValues: new Map(),
    oldAddresses: new Map(),
    oldGenerations: new Map(),
    notes: [],
  };
  for (let index = steps[current - 1]?.end ?? 1; index < position; index += 3) {
    const [thing, key, old] = [things[changes[index]], changes[index + 1], changes[index + 2]];
    if (key >= 0) noteOldValue(found, thing, key, old);
    else if (key === UNASSIGNED) noteAssigned(found, thing, old);
    else if (key === EXISTS && old) found.ended.push(thing);
    else if (key === EXISTS) found.made.add(thing);
    else if (key === ADDRESS && old) found.oldAddresses.set(thing, old);
    else if (key === GENERATION && !found.made.has(thing)) found.oldGenerations.set(thing, old);
    else if (key === NOTE) found.notes.push(data.constants[old]);
    else if (key === COLLECTION) found.collected = old;
    else if (key === THROWN) found.thrown = things[old];
  }
  return found;
}

/**
 * The nearest step in that direction that passes the test.
 * @param {1 | -1} direction
 * @param {(step: Step) => boolean} test
 */
export function findStep(direction, test, from = current) {
  for (let number = from + direction; number >= 0 && number < steps.length; number += direction)
    if (test(steps[number])) return number;
  return undefined;
}

/**
 * The next step of this thread that is no deeper than the current one, less `levels`.
 * @param {1 | -1} direction
 * @param {0 | 1} levels
 */
export function stepAcross(direction, levels) {
  const { thread, depth } = steps[current];
  const found = findStep(direction, (step) => step.thread === thread && step.depth <= depth - levels);
  return found ?? (direction > 0 ? steps.length - 1 : 0);
}

// What happened on the way to the current step, in plain sentences, the most telling first.
import { counted, grouped, html } from "#viewer/common/dom.js";
import { allRows } from "#viewer/show/cards.js";
import { ASSIGNED, data, fieldOf, isLeaf, leafAt, stateIndex, things } from "#viewer/show/data.js";
import { UNREACHABLE, findReach } from "#viewer/show/reach.js";
import { existingThings, seek, stepNumber, steps } from "#viewer/show/timeline.js";
import {
  charactersOf,
  leafName,
  objectName,
  shortName,
  shorten,
  targetName,
  typeName,
  valueText,
} from "#viewer/show/words.js";

/** @import { Member, Note, Thing } from "#viewer/show/data.js" */
/** @import { Scene } from "#viewer/show/scene.js" */

/** @typedef {(string | Node)[]} Words */

/**
 * Strings that are put in are set as code. Numbers, and words in an array, are not.
 * @param {TemplateStringsArray} texts
 * @param {(string | number | null | Words)[]} inserts
 * @returns {Words}
 */
function say(texts, ...inserts) {
  return texts.flatMap((text, index) => {
    const insert = inserts[index] ?? [];
    if (typeof insert === "number") return [text, grouped(insert)];
    return typeof insert === "string" ? [text, html("code", {}, shorten(insert, 60))] : [text, ...insert];
  });
}

/** @param {Thing} frame */
function methodName(frame) {
  return shortName(frame.shape.name);
}

function ending() {
  const { ending, status } = data.run;
  if (steps[stepNumber()].kind !== "end") return [];
  if (ending === "exit") return [say`The program ended with status ${status}.`];
  return [
    ending === "signal"
      ? say`The program was interrupted here, by signal ${status}.`
      : say`The program ended, as nothing caught the exception.`,
  ];
}

/** @param {Note} note */
function failedCast({ kind, type, actual, isBoxed }) {
  if (!actual) return say`Cast failed: the reference is null, so there is no ${type} to unbox.`;
  if (kind === "unbox" && isBoxed)
    return say`Cast failed: the box holds ${actual}, and a box unboxes only as its own type, not as ${type}.`;
  if (kind === "unbox") return say`Cast failed: the object is of type ${actual}, and no boxed ${type}.`;
  return say`Cast failed: the object is of type ${actual}, which neither is, derives from nor implements ${type}.`;
}

/** @param {Scene} scene */
function exceptions({ happenings: { notes, thrown } }) {
  const sentences = notes.filter((note) => note.fails).map(failedCast);
  if (!thrown) return sentences;
  const message = things[fieldOf(thrown, "_message")];
  const words = message.shape?.kind === "string" ? `: ${shorten(charactersOf(message), 140)}` : ".";
  return [...sentences, say`${thrown.shape.name} is thrown${[words]}`];
}

/** @param {Scene} scene */
function collection({ happenings: { collected, ended, oldAddresses, oldGenerations }, heap, reach }) {
  if (collected === undefined) return [];
  const freed = ended.filter((thing) => thing.size);
  const bytes = freed.reduce((sum, thing) => sum + thing.size, 0);
  const freeing = freed.length ? `${counted(freed.length, "object")} (${counted(bytes, "byte")})` : "nothing";
  const moving = oldAddresses.size ? `, and moved ${counted(oldAddresses.size, "survivor")}` : "";
  const sentences = [say`A generation ${collected} collection freed ${[freeing + moving]}.`];
  const spared = heap.filter(
    (thing) =>
      reach[thing.id] === UNREACHABLE &&
      thing.isMadeByUser &&
      (oldGenerations.get(thing) ?? thing.generation) > collected,
  );
  if (oldAddresses.size) sentences.push(say`Every reference to a moved object was updated.`);
  if (spared.length)
    sentences.push(say`${objectName(spared[0])} is unreachable, but stays: it is in an older generation.`);
  return sentences;
}

/** @param {Thing[]} made */
function boxing(made) {
  const boxes = made.filter((thing) => thing.shape.kind === "box");
  if (!boxes.length) return [];
  const [box] = boxes;
  const { shape, values, size } = box;
  if (boxes.length > 1) return [say`Boxed: ${boxes.length} values were each copied to a new object on the heap.`];
  const value = valueText(shape.members[0].shape, values, 0);
  return [say`Boxed: the ${shape.name} ${value} was copied to a new ${size}-byte object, ${[box.label]}.`];
}

/** @param {Note} note */
function noted({ kind, from, to, type, size, isStruct, actual, isBoxed }) {
  if (kind === "unbox")
    return say`Unboxed: the ${type} was copied out of the box${from ? say` that ${from} refers to` : []}.`;
  if (!type) return say`Reference copied: ${to} now refers to the same ${isBoxed ? ["box"] : actual} as ${from}.`;
  if (isStruct) return say`Struct copied: ${to} has its own copy of ${from}, all ${[counted(size, "byte")]} of it.`;
  return say`Value copied: ${to} has its own copy of ${from}.`;
}

/**
 * @param {Thing} frame
 * @param {Member} argument
 * @returns {Words}
 */
function passing(frame, { name, shape, leaf }) {
  const value = frame.values[leaf];
  if (Array.isArray(value)) return say`${name} points at ${targetName(shape, value)}`;
  if (shape.kind === "reference" && value)
    return say`${name} is a copy of the reference to ${[things[Number(value)].label]}`;
  return isLeaf(shape)
    ? say`${name} is ${valueText(shape, frame.values, leaf)}`
    : say`${name} is a copy of the ${shape.name}`;
}

const firstFrames = new Map(
  things
    .flatMap((thing) => (thing.shape?.kind === "frame" ? [/** @type {const} */ ([thing.shape, thing])] : []))
    .reverse(),
);

/** @param {Thing} frame */
function pushing(frame) {
  const passed = frame.shape.members.filter(
    (member) =>
      member.isArgument && !member.name.startsWith("(") && frame.values[stateIndex(frame, member)] === ASSIGNED,
  );
  const details = passed
    .slice(0, 2)
    .flatMap((argument, index) => [index ? ", and " : ": ", ...passing(frame, argument)]);
  const machine = frame.shape.members.find((member) => ["(iterator)", "(state machine)"].includes(member.name));
  const home = machine && say`, whose locals live in its ${[machine.name.slice(1, -1)]}`;
  const sentences = [say`Frame pushed for ${methodName(frame)}${home ?? details}.`];
  if (firstFrames.get(frame.shape) === frame && frame.shape.isFresh)
    sentences.push(say`This is its first call, so it was compiled from CIL to machine code just now.`);
  return sentences;
}

/** @param {Thing} frame */
function returning(frame) {
  const result = frame.shape.members.find((member) => member.name === "(returns)");
  if (result && frame.values[stateIndex(frame, result)] === ASSIGNED)
    return say`${methodName(frame)} is about to return ${valueText(result.shape, frame.values, result.leaf)}.`;
  const machine = frame.shape.members.find((member) => ["(iterator)", "(state machine)"].includes(member.name));
  const holder = machine?.shape.kind === "reference" ? things[Number(frame.values[machine.leaf])] : undefined;
  const state = holder ? fieldOf(holder, "(state)") : -1;
  if (holder && state >= 0)
    return say`${methodName(frame)} pauses. Its frame will go, and its locals stay in ${[holder.label]}.`;
  return say`${methodName(frame)} is about to return.`;
}

/** @param {Scene} scene */
function calls({ happenings: { made, ended } }) {
  const { frame } = steps[stepNumber()];
  const popped = ended.filter((thing) => thing.shape.kind === "frame");
  const sentences = frame && made.has(frame) && (stepNumber() > 0 || frame.shape.isFresh) ? pushing(frame) : [];
  if (popped.length === 1) sentences.push(say`Frame popped for ${methodName(popped[0])}.`);
  else if (popped.length) sentences.push(say`${popped.length} frames were popped.`);
  return sentences;
}

/** @param {Thing[]} made */
function allocations(made) {
  const objects = made.filter((thing) => thing.shape.kind !== "box" && thing.shape.role !== "plumbing");
  if (objects.length > 2) return [say`${objects.length} new objects are on the heap.`];
  return objects.map((thing) => {
    const { shape, size } = thing;
    const place = say`${[thing.label]}, ${size} bytes on the heap`;
    if (shape.name.startsWith("new {")) return say`New anonymous object: ${place}.`;
    if (shape.role === "closure") return say`Captured variables live in a closure: ${place}.`;
    if (shape.role === "iterator" || shape.role === "state machine")
      return say`New ${[shape.role]}, which holds the method's locals: ${place}.`;
    return say`New ${typeName(thing)}: ${place}${[shape.kind === "array" ? ", elements included" : ""]}.`;
  });
}

/** @param {Scene} scene */
function orphaning({ heap, reach, happenings, objects }) {
  const drawn = new Set(objects.map((card) => card.thing));
  const dead = heap.filter(
    (thing) =>
      reach[thing.id] === UNREACHABLE && (thing.isMadeByUser || drawn.has(thing)) && !happenings.made.has(thing),
  );
  const number = stepNumber();
  if (!dead.length || number === 0) return [];
  seek(number - 1);
  const before = findReach(existingThings());
  seek(number);
  const fresh = dead.filter((thing) => before[thing.id] !== UNREACHABLE);
  if (fresh.length > 1)
    return [say`Nothing reaches ${fresh.length} objects any more. They stay until a collection frees them.`];
  return fresh.map(
    (thing) => say`Nothing reaches ${objectName(thing)} any more. It stays until a collection frees it.`,
  );
}

/**
 * @param {Thing} thing
 * @param {number} leaf
 */
function leafAssignment(thing, leaf) {
  const { shape, path = "" } = leafAt(thing, leaf) ?? {};
  if (!shape || shape.kind === "characters" || /^[<(]/.test(path)) return [];
  return [assignment(leafName(thing, leaf), thing, { shape, leaf })];
}

/**
 * @param {Thing} frame
 * @param {Member} variable
 * @param {number[]} changed
 */
function variableAssignment(frame, variable, changed) {
  const state = stateIndex(frame, variable);
  const leaves = changed.filter((leaf) => leaf >= variable.leaf && leaf < variable.leaf + variable.shape.leafCount);
  if (frame.values[state] !== ASSIGNED || variable.name.startsWith("(")) return [];
  if (changed.includes(state) || leaves.length > 1) return [assignment(variable.name, frame, variable)];
  return leaves.flatMap((leaf) => leafAssignment(frame, leaf));
}

/**
 * The values that changed in what was there before. The library's inner workings are left out.
 * @param {Scene} scene
 */
function assignments({ happenings: { oldValues, made }, objects }) {
  const drawn = new Set(objects.map((card) => card.thing));
  const isTold = (/** @type {Thing} */ thing) =>
    thing.exists && !made.has(thing) && (!thing.size || (drawn.has(thing) && !thing.shape.library));
  return [...oldValues]
    .filter(([thing]) => isTold(thing))
    .slice(0, 4)
    .flatMap(([thing, old]) => {
      const changed = [...old.keys()];
      if (thing.shape.kind !== "frame") return changed.slice(0, 2).flatMap((leaf) => leafAssignment(thing, leaf));
      return thing.shape.members.flatMap((variable) => variableAssignment(thing, variable, changed));
    })
    .slice(0, 2);
}

/** @param {Scene} scene */
function collectionChanges({ happenings: { oldValues, made }, objects }) {
  return objects.flatMap(({ thing, rows }) => {
    if (!thing?.shape.library || made.has(thing)) return [];
    const hasChanged =
      (oldValues.has(thing) && rows.at(-1)?.kind === "note") || allRows(rows).some((row) => row.isChanged);
    return hasChanged ? [say`${objectName(thing)} changed.`] : [];
  });
}

/**
 * @param {string} name
 * @param {Thing} thing
 * @param {Pick<Member, "shape" | "leaf">} value
 */
function assignment(name, thing, { shape, leaf }) {
  const value = thing.values[leaf];
  const first = shape.members[0]?.shape;
  if (Array.isArray(value) && (isLeaf(shape) || shape.library))
    return say`${name} now points at ${targetName(first ?? shape, value)}.`;
  const text = valueText(shape, thing.values, leaf);
  return shape.kind === "reference" && value ? say`${name} now refers to ${text}.` : say`${name} is now ${text}.`;
}

/**
 * @param {Scene} scene
 * @returns {Words[]} At least one.
 */
export function explain(scene) {
  const step = steps[stepNumber()];
  const made = stepNumber() ? [...scene.happenings.made].filter((thing) => thing.isMadeByUser) : [];
  const isCall = step.frame && scene.happenings.made.has(step.frame);
  // A constructor may store its arguments before its first step, and that must not hide the call.
  const notes = scene.happenings.notes.filter((note) => !note.fails && !(isCall && note.to?.startsWith("this.")));
  const hasSwitched = stepNumber() > 0 && steps[stepNumber() - 1].thread !== step.thread && step.kind !== "end";
  const hasPrinted = stepNumber() > 0 && step.outputLength > steps[stepNumber() - 1].outputLength;
  const called = calls(scene);
  const assigned = notes.some((note) => note.kind === "copy") ? [] : assignments(scene);
  const sentences = [
    ...ending(),
    ...exceptions(scene),
    ...collection(scene),
    ...boxing(made),
    ...notes
      .toSorted((a, b) => Number(b.kind === "unbox") - Number(a.kind === "unbox"))
      .slice(0, 2)
      .map(noted),
    ...(isCall ? [...called, ...allocations(made)] : [...allocations(made), ...called]),
    ...(step.kind === "end" ? [] : orphaning(scene)),
    ...assigned,
    ...(step.kind === "return" && step.frame ? [returning(step.frame)] : []),
    ...(hasPrinted ? [say`The program wrote some output.`] : []),
    ...collectionChanges(scene).slice(0, 1),
  ];
  if (hasSwitched) sentences.splice(1, 0, say`Thread ${step.thread} takes this step.`);
  if (sentences.length) return sentences;
  if (stepNumber() === 0) return [say`Recording starts here.`];
  return [steps[stepNumber() - 1].kind === "throw" ? say`A handler takes over.` : say`No value changed.`];
}

// The profile that report/profile/document.c wrote, and the sums that the views draw.
import { grouped } from "#viewer/common/dom.js";

/** @typedef {"bytes" | "count" | "survived_bytes" | "alive_bytes"} Measure */
/** @typedef {Record<Measure | "survived" | "alive", number>} Amounts */
/** @typedef {{file: string, line: number, method: string}} Place */
/** @typedef {Place & {source: string | null, type: string, cause: string, fix: string}} Explained */
/**
 * @typedef {Explained & Amounts &
 *   {kind: string, full_type: string, removable: boolean, library: string | null, called: string | null}} Site
 */
/** @typedef {Explained & {reason: string, count: number, bytes: number}} Copy */
/** @typedef {{root: string, links: {field: string | null, type: string, recursive: boolean}[]}} Retention */
/** @typedef {Amounts & {type: string, full_type: string, kind: string, kept_by: Retention | null}} TypeRow */
/**
 * @typedef {{microseconds: number, allocated: number, before: number, after: number, alive: number | null,
 *   collections: number, generation: number | null, pause_microseconds: number}} Sample
 */
/**
 * @typedef {object} Profile
 * @property {string} program
 * @property {Amounts & Record<string, number>} total
 * @property {string[]} notes
 * @property {Site[]} sites
 * @property {TypeRow[]} types
 * @property {Copy[]} [copies]
 * @property {{method: string, unit: string, limit: number, used: number, verdict: string}[]} budgets
 * @property {Place[]} frames
 * @property {{caller: number | null, frame: number}[]} calls
 * @property {(Amounts & {call: number | null, site: number})[]} paths
 * @property {Sample[]} timeline
 */
/**
 * What every view is drawn from.
 * @typedef {object} View
 * @property {Profile} profile
 * @property {Record<string, string[]>} sources
 * @property {Measure} measure
 * @property {(item: {kind: string}) => boolean} includes
 * @property {string} selected The key of a line.
 * @property {(place: Place) => void} showLine
 */
/** @typedef {Place & {key: string, source: string | null, value: number, sites: Site[], copies: Copy[]}} Line */

export const OUTSIDE = "(outside your code)";

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${Math.round(bytes)} B`;
  let scaled = bytes / 1024;
  let unit = 0;
  for (; scaled >= 1000; unit++) scaled /= 1024;
  return `${scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0)} ${"KMGTPE"[unit]}B`;
}

/**
 * @param {Measure} measure
 * @param {number} value
 */
export function figure(measure, value) {
  return measure === "count" ? grouped(value) : size(value);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {string} path */
export function fileName(path) {
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** @param {Place} place */
export function placeName(place) {
  return place.line ? `${fileName(place.file)}:${place.line}` : place.method || OUTSIDE;
}

/** @param {Place} place */
export function keyOf(place) {
  return `${place.line} ${place.line ? place.file : place.method}`;
}

/** @param {{kind: string, type: string}} item */
export function typeName(item) {
  return item.kind === "box" ? `box of ${item.type}` : item.type;
}

/**
 * The lines that allocate or copy, largest first.
 * @param {View} view
 */
export function linesOf({ profile, measure, includes }) {
  /** @type {Map<string, Line>} */
  const lines = new Map();
  const lineOf = (/** @type {Explained} */ { file, line, method, source }) => {
    const key = keyOf({ file, line, method });
    const found = lines.get(key) ?? { key, file, line, method, source, value: 0, sites: [], copies: [] };
    lines.set(key, found);
    return found;
  };
  for (const site of profile.sites.filter(includes)) {
    lineOf(site).sites.push(site);
    lineOf(site).value += site[measure];
  }
  for (const copy of profile.copies ?? []) lineOf(copy).copies.push(copy);
  return [...lines.values()].sort((first, second) => second.value - first.value);
}

// The tables of types and of struct copies, which sort by any column.
import { grouped, html } from "#viewer/common/dom.js";
import { placeName } from "#viewer/profile/model.js";

/** @typedef {import("#viewer/profile/model.js").View} View */
/**
 * @template Row
 * @typedef {{title: string, key: keyof Row & string, cell?: (row: Row) => Node | string | null}} Column
 */

const MOST_ROWS = 500;

/**
 * @template {Record<string, any>} Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} sortKey
 * @returns {HTMLElement}
 */
function table(rows, columns, sortKey) {
  const isNumber = (/** @type {string} */ key) => typeof rows[0]?.[key] === "number";
  const sorted = rows.toSorted((first, second) =>
    isNumber(sortKey) ? second[sortKey] - first[sortKey] : String(first[sortKey]).localeCompare(second[sortKey]),
  );
  const direction = isNumber(sortKey) ? "descending" : "ascending";
  const sortBy = (/** @type {string} */ key) => {
    element.replaceWith(table(rows, columns, key));
    document.getElementById(`sort ${key}`)?.focus();
  };
  const heading = (/** @type {Column<Row>} */ { title, key }) =>
    html(
      "th",
      { class: isNumber(key) && "figure", "aria-sort": key === sortKey && direction },
      html("button", { id: `sort ${key}`, onclick: () => sortBy(key) }, title),
    );
  const line = (/** @type {Row} */ row) =>
    columns.map(({ key, cell }) =>
      html("td", { class: isNumber(key) && "figure" }, cell ? cell(row) : isNumber(key) ? grouped(row[key]) : row[key]),
    );
  const element = html(
    "table",
    {},
    rows.length > MOST_ROWS && html("caption", { class: "muted" }, `The first ${MOST_ROWS} of ${grouped(rows.length)}`),
    html("thead", {}, html("tr", {}, columns.map(heading))),
    html("tbody", {}, sorted.slice(0, MOST_ROWS).map((row) => html("tr", {}, line(row)))),
  );
  return element;
}

/**
 * @param {View} view
 * @param {import("#viewer/profile/model.js").Place} place
 */
function lineLink(view, place) {
  return html("button", { class: "link", onclick: () => view.showLine(place) }, placeName(place));
}

/** @param {View} view */
export function typesView(view) {
  // Sites are listed largest first, so the first of each type is the one that stays.
  const largest = new Map(view.profile.sites.toReversed().map((site) => [site.full_type, site]));
  const rows = view.profile.types.filter(view.includes).map((type) => {
    const site = largest.get(type.full_type);
    return { ...type, site, place: site ? placeName(site) : "" };
  });
  /** @type {Column<(typeof rows)[number]>[]} */
  const columns = [
    { title: "Type", key: "type", cell: (row) => html("code", { title: row.full_type }, row.type) },
    { title: "Kind", key: "kind", cell: (row) => html("span", { class: `kind ${row.kind}` }, row.kind) },
    { title: "Bytes", key: "bytes" },
    { title: "Objects", key: "count" },
    { title: "Survived", key: "survived" },
    { title: "Bytes survived", key: "survived_bytes" },
    { title: "At the peak", key: "alive" },
    { title: "Bytes at the peak", key: "alive_bytes" },
    { title: "Most at", key: "place", cell: (row) => (row.site ? lineLink(view, row.site) : null) },
  ];
  return html("section", { class: "padded" }, table(rows, columns, view.measure));
}

/** @param {View} view */
export function copiesView(view) {
  const rows = (view.profile.copies ?? []).map((copy) => ({ ...copy, place: placeName(copy) }));
  /** @type {Column<(typeof rows)[number]>[]} */
  const columns = [
    { title: "Line", key: "place", cell: (row) => lineLink(view, row) },
    { title: "Struct", key: "type", cell: (row) => html("code", {}, row.type) },
    { title: "Reason", key: "reason" },
    { title: "Bytes", key: "bytes" },
    { title: "Copies", key: "count" },
    { title: "Cause", key: "cause" },
  ];
  return html("section", { class: "padded" }, table(rows, columns, view.measure === "count" ? "count" : "bytes"));
}

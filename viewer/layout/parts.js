// The data of `vitro layout`, as docs/layout.md describes it, and a type's parts as one list.

/** @typedef {{offset: number, size: number}} Span */

/**
 * @typedef {Span & {label: string, type_label: string, inherited: boolean, declared_in?: string, overlaps?: boolean,
 *   reference?: boolean, fields?: Field[], gaps?: Span[]}} Field
 */

/**
 * @typedef {{name: string, label: string, kind: string, size: number, header: number, padding: number,
 *   nested_padding: number, smaller_order: {size: number} | null, notes: string[], fields: Field[],
 *   gaps: Span[]}} Layout
 */

/**
 * A word of the header, a field or a run of padding.
 * @typedef {object} Part
 * @property {"header" | "padding" | "value" | "reference" | "struct"} role A struct's own parts follow it.
 * @property {number} offset
 * @property {number} size
 * @property {string[]} path The names of the structs that it lies in, and then its own.
 * @property {string} type
 * @property {string} remark
 * @property {boolean} isInherited
 * @property {number} group Parts of one of the type's own fields share it.
 */

/**
 * @param {{fields?: Field[], gaps?: Span[]}} holder
 * @param {Part | null} outer
 * @returns {Part[]}
 */
function partsIn({ fields = [], gaps = [] }, outer) {
  const path = outer?.path ?? [];
  const padding = gaps.map((gap) => [plainPart("padding", gap, [...path, "padding"], "")]);
  const values = fields.map((field, index) => {
    const remarks = [field.declared_in && `from ${field.declared_in}`, field.overlaps && "overlaps"];
    /** @type {Part} */
    const part = {
      role: field.fields ? "struct" : field.reference ? "reference" : "value",
      offset: field.offset,
      size: field.size,
      path: [...path, field.label],
      type: field.type_label,
      remark: remarks.filter(Boolean).join(", "),
      isInherited: field.inherited || (outer?.isInherited ?? false),
      group: outer?.group ?? index,
    };
    return [part, ...partsIn(field, part)];
  });
  return [...values, ...padding].sort((one, other) => one[0].offset - other[0].offset).flat();
}

/**
 * @param {"header" | "padding"} role
 * @param {Span} span
 * @param {string[]} path
 * @param {string} remark
 * @returns {Part}
 */
function plainPart(role, span, path, remark) {
  return { role, ...span, path, type: "", remark, isInherited: false, group: 0 };
}

/** @param {Layout} layout */
export function partsOf(layout) {
  const header = [
    plainPart("header", { offset: -16, size: 8 }, ["header"], "lock and hash code"),
    plainPart("header", { offset: -8, size: 8 }, ["type pointer"], "where references point"),
  ];
  return [...(layout.header ? header : []), ...partsIn(layout, null)];
}

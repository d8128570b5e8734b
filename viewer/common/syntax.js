// Colours for a line of C#. Each line is read on its own, which is wrong only inside a comment or string of several.
import { html } from "#viewer/common/dom.js";

const KEYWORDS = `abstract and as async await base bool break byte case catch char checked class const continue decimal
  default delegate do double else enum event explicit extern false finally fixed float for foreach get goto if implicit
  in init int interface internal is lock long namespace new nint not null object operator or out override params private
  protected public readonly record ref return sbyte sealed set short sizeof stackalloc static string struct switch this
  throw true try typeof uint ulong unchecked unsafe ushort using var virtual void volatile when where while with yield
  nuint partial required scoped`;
const keywords = new Set(KEYWORDS.split(/\s+/));

/** These are common names too, so they count only before what they declare. */
const MODIFIER = /(?:closed|union|file)\s+(?!(?:in|is|as|switch|with)\b)\p{L}|extension\s*[<(]/uy;

const TOKEN = /(\/\/.*|\/\*.*?\*\/)|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\\w+|\\.)'|\d(?:\w|\.\d)*)|[\p{L}_][\p{L}\p{N}_]*/gu;

/**
 * @param {string} line
 * @returns {(Node | string)[]}
 */
export function colourLine(line) {
  const parts = [];
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    MODIFIER.lastIndex = match.index;
    const isKeyword = keywords.has(match[0]) || MODIFIER.test(line);
    const kind = match[1] ? "comment" : match[2] ? "literal" : isKeyword ? "keyword" : "";
    if (!kind) continue;
    parts.push(line.slice(end, match.index), html("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, line.slice(end)];
}

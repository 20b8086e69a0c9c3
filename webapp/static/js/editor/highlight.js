// Cuts SPARQL into coloured pieces. It need not be right about bad syntax: the server's parser decides that.

export const KEYWORDS = `SELECT CONSTRUCT DESCRIBE ASK WHERE DISTINCT REDUCED FROM NAMED PREFIX BASE OPTIONAL UNION MINUS
  GRAPH FILTER BIND VALUES AS NOT EXISTS IN GROUP BY HAVING ORDER ASC DESC LIMIT OFFSET UNDEF LATERAL COUNT SUM MIN MAX AVG
  SAMPLE GROUP_CONCAT SEPARATOR STR LANG LANGMATCHES DATATYPE BOUND IRI BNODE RAND ABS CEIL FLOOR ROUND CONCAT STRLEN UCASE
  LCASE CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER SUBSTR REPLACE REGEX YEAR MONTH DAY HOURS MINUTES SECONDS NOW COALESCE
  IF STRLANG STRDT SAMETERM ISIRI ISBLANK ISLITERAL ISNUMERIC ENCODE_FOR_URI`.split(/\s+/);

const RESERVED = new Set([...KEYWORDS, "A", "TRUE", "FALSE"]);

const PIECES = {
  comment: /#.*/,
  string: /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|(?:"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?)(?:@[\w-]+)?/,
  iri: /<[^<>"{}|^`\s]*>/,
  variable: /[?$][\p{L}\p{N}_]+/u,
  name: /(?:\p{L}[\p{L}\p{N}_-]{0,40})?:[\p{L}\p{N}_:-]*/u,
  number: /\d+(?:\.\d+)?/,
  word: /[\p{L}\p{N}_]+/u,
  plain: /\s+|[^]/,
};

const PIECE = new RegExp(Object.entries(PIECES).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`).join("|"), "gu");

/** The text as `{kind, text, start}` pieces that join to give it back. */
export function pieces(text) {
  return Array.from(text.matchAll(PIECE), (match) => {
    const kind = Object.keys(PIECES).find((name) => match.groups[name] !== undefined);
    const reserved = kind === "word" && RESERVED.has(match[0].toUpperCase());
    return { kind: reserved ? "keyword" : kind, text: match[0], start: match.index };
  });
}

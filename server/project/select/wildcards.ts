export type TextTest = (text: string) => boolean;

/** Python's `fnmatch`: `*`, `?`, `[abc]` and `[!abc]`, where `*` crosses any separator. */
export function wildcard(pattern: string): TextTest {
  const tokens = (pattern.match(/\[!?\]?[^\]]*\]|[^]/gu) ?? []).map(toToken);
  // Not a regular expression, which many stars would keep busy for minutes on a near miss.
  return (text) => {
    const characters = [...text];
    let retry: { token: number; at: number } | undefined;
    let token = 0;
    for (let at = 0; at < characters.length;) {
      const test = tokens[token];
      if (test === '*') retry = { token: ++token, at };
      else if (test?.(characters[at]!)) [token, at] = [token + 1, at + 1];
      else if (retry) [token, at] = [retry.token, ++retry.at];
      else return false;
    }
    return tokens.slice(token).every((test) => test === '*');
  };
}

/** Python's `Path.glob`, where `*` stays within a folder and `**` is any number of folders. */
export function glob(pattern: string): (segments: readonly string[]) => boolean {
  const parts = splitPath(pattern).map((part) => (part === '**' ? part : wildcard(part)));
  const matches = (segments: readonly string[], from: number): boolean => {
    const part = parts[from];
    if (part === undefined) return segments.length === 0;
    if (part === '**')
      return matches(segments, from + 1) || (segments.length > 0 && matches(segments.slice(1), from));
    return segments[0] !== undefined && part(segments[0]) && matches(segments.slice(1), from + 1);
  };
  return (segments) => matches(segments, 0);
}

export function splitPath(path: string): string[] {
  return path.split(/[\\/]/).filter((segment) => segment !== '' && segment !== '.');
}

function toToken(text: string): '*' | TextTest {
  if (text === '*') return text;
  if (text === '?') return () => true;
  if (!text.startsWith('[') || text.length === 1) return (character) => character === text;
  const negated = text.startsWith('[!');
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/([^])(?:-([^]))?/gu)];
  return (character) =>
    negated !== ranges.some(([, low = '', high = low]) => low <= character && character <= high);
}

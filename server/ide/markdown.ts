/** Pieces of Markdown in which a user's text stays text. */

export function escaped(text: string): string {
  return text.trim().replaceAll(/[!-/:-@[-`{-~]/g, '\\$&');
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return `${fence}${padding}${text.replaceAll(/\s+/g, ' ')}${padding}${fence}`;
}

/** Without blank lines and the indentation that the lines share. The first may have lost its own already. */
export function codeBlock(text: string, maxLines: number): string {
  const [first = '', ...rest] = text.split(/\r?\n/).filter((line) => line.trim() !== '');
  const indent = Math.min(...rest.slice(0, maxLines).map((line) => line.search(/\S/)));
  const lines = [first.trimStart(), ...rest.map((line) => line.slice(indent))];
  const shown = lines.length > maxLines ? [...lines.slice(0, maxLines), '…'] : lines;
  const fence = fenceFor(text, 3);
  return `${fence}sql\n${shown.join('\n')}\n${fence}`;
}

export function listed(items: readonly string[], limit: number): string {
  const more = items.length > limit ? ` and ${items.length - limit} more` : '';
  return items.slice(0, limit).join(', ') + more;
}

/** Longer than any run of backticks in the text, so that the text cannot close it. */
export function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

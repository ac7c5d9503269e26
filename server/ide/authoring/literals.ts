/** dbt renders the strings of a properties file as Jinja. These keep a user's text as it was typed. */

export function asLiteral(text: string): string {
  return text.replace(/\{[{%#]/g, (opener) => `{{ '${opener}' }}`);
}

/** A call of `doc()` is the one piece of Jinja that a description keeps. */
export function asDescription(text: string): string {
  return text
    .split(DOC_CALL)
    .map((part, index) => (index % 2 === 1 ? part : asLiteral(part)))
    .join('');
}

/** The inverse of `asDescription`. Undefined when the description has other Jinja. */
export function plainTextOf(description: string): string | undefined {
  const text = description.replace(/\{\{ '(\{[{%#])' \}\}/g, '$1');
  return asDescription(text) === description ? text : undefined;
}

/** The block's name and package, when the description is nothing but a call of `doc()`. */
export function docsBlockOf(description: string): { name: string; packageName?: string } | undefined {
  if (DOC_CALL.exec(description)?.[0] !== description) return undefined;
  const [name = '', packageName] = [...description.matchAll(/['"]([\w-]+)['"]/g)]
    .map(([, word]) => word)
    .reverse();
  return { name, packageName };
}

const DOC_CALL = /(?<!\{)(\{\{\s*doc\(\s*(?:'[\w-]+'|"[\w-]+")(?:\s*,\s*(?:'[\w-]+'|"[\w-]+"))?\s*\)\s*\}\})/;

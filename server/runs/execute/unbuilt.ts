import { isEphemeral, type Node, type Project } from '../../project';

const MISSING_RELATION =
  /^(?!.*\b(?:column|function)\b).*\b(?:table|schema|relation|object|dataset)\b.*\b(?:does not exist|not found)/i;
const BUILT_TYPES = ['model', 'seed', 'snapshot'];

/** Those of the nodes that a query reads whose table or schema the warehouse's error says is missing. */
export function unbuiltAmong(project: Project, read: readonly Node[], message: string): Node[] {
  // Later lines suggest other tables.
  const [sentence = ''] = message.toLowerCase().split('\n', 1);
  if (!MISSING_RELATION.test(sentence)) return [];
  const words = new Set(sentence.split(/[\s'"`.:!]+/));
  const nodes = new Set(read);
  for (const node of nodes) {
    if (isEphemeral(node)) for (const parent of project.parents(node)) nodes.add(parent);
  }
  const built = [...nodes].filter((node) => BUILT_TYPES.includes(node.resourceType) && !isEphemeral(node));
  const isAboutSchema = /\b(?:schema|dataset)\b/.test(sentence);
  return built.filter((node) => words.has((isAboutSchema ? node.schema : node.alias).toLowerCase()));
}

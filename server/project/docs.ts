import { Builtin, findBlocks, Run, str, Template } from '../jinja';
import { hasJinja } from './baseContext';
import type { Configuration } from './configuration';
import { Memo, MemoMap } from '../base/memo';
import { packageFiles } from './packages';
import { DbtError, NO_FILE, problemFrom } from './problems';
import type { DocsBlock, Place, Problem } from './types';
import { groupBy } from '../base/values';

/** Docs blocks, and the descriptions that use them. */
export class DocsIndex {
  private readonly inFile = new MemoMap((file) => this.scan(file));
  private readonly everything = new Memo(() => {
    const { files, packages } = this.configuration;
    return packages
      .filter(({ kind }) => kind !== 'builtin')
      .flatMap((owner) => packageFiles(files, owner, ['docs'], ['.md']))
      .flatMap((origin) =>
        this.inFile.get(origin.file).map((block) => ({ ...block, packageName: origin.package.name })),
      );
  });
  private readonly byName = new Memo(() => groupBy(this.all(), (block) => block.name));

  constructor(private readonly configuration: Configuration) {}

  all(): readonly DocsBlock[] {
    return this.everything.get();
  }

  find(name: string, fromPackage: string, inPackage?: string): DocsBlock | undefined {
    const blocks = this.byName.get().get(name) ?? [];
    const within = (packageName: string): DocsBlock | undefined =>
      blocks.find((block) => block.packageName === packageName);
    return inPackage
      ? within(inPackage)
      : (within(fromPackage) ?? within(this.configuration.root.name) ?? blocks[0]);
  }

  /** A description that cannot be rendered comes back as written, with the reason. */
  render(description: string, packageName: string, place: Place): { text: string; problem?: Problem } {
    if (!hasJinja(description)) return { text: description };
    const doc = new Builtin('doc', (args) => {
      const [name = '', inPackage] = args.map(str).reverse();
      const block = this.find(name, packageName, inPackage);
      if (!block) throw new DbtError('unknown-doc', `There is no docs block named '${name}'.`);
      return block.contents;
    });
    try {
      const scope = this.configuration.propertiesScope(packageName, { doc });
      return { text: new Template(description, NO_FILE).render(scope, new Run()) };
    } catch (error) {
      return { text: description, problem: problemFrom(error, place) };
    }
  }

  private scan(file: string): Omit<DocsBlock, 'packageName'>[] {
    const text = this.configuration.files.read(file) ?? '';
    return findBlocks(text, ['docs']).blocks.map(({ name, nameStart, bodyStart, bodyEnd }) => {
      const span = { file, start: nameStart, end: nameStart + name.length };
      return { name, span, contents: renderBlock(text.slice(bodyStart, bodyEnd)).trim() };
    });
  }
}

/** A block is a template with no names in scope, which is how `{% raw %}` works in one. */
function renderBlock(body: string): string {
  try {
    return hasJinja(body) ? new Template(body, NO_FILE).render({ lookup: () => undefined }, new Run()) : body;
  } catch {
    return body;
  }
}

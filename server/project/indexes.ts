import type { Configuration } from './configuration';
import { DocsIndex } from './docs';
import { Graph } from './graph';
import { MacroIndex } from './macros';
import { NodeIndex } from './nodes/nodeIndex';
import type { Renderer } from './nodes/renderer';
import { PropertiesIndex } from './properties';

/** The indexes of a project under one configuration. A change to that starts them all afresh. */
export class Indexes {
  readonly macros: MacroIndex;
  readonly properties: PropertiesIndex;
  readonly docs: DocsIndex;
  readonly nodes: NodeIndex;
  readonly graph: Graph;
  readonly renderer: Renderer;

  constructor(
    readonly configuration: Configuration,
    createRenderer: (indexes: Indexes) => Renderer,
  ) {
    this.macros = new MacroIndex(configuration);
    this.properties = new PropertiesIndex(configuration);
    this.docs = new DocsIndex(configuration);
    this.renderer = createRenderer(this);
    this.nodes = new NodeIndex(configuration, this.properties, this.macros, this.renderer);
    this.graph = new Graph(configuration, this.nodes, this.properties);
  }
}

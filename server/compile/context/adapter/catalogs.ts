/** `adapter.build_catalog_relation`, which dbt calls for the database of every node. */
import type { AdapterRecord } from '../../../adapters';
import { getAttr, getItem, PyObject, str, truthy, unsupported, type Value } from '../../../jinja';
import { delegatesToPython } from './sandbox';

const CATALOG_KEYS = ['catalog_name', 'catalog', 'table_format'];

/** @param askPython Gives the adapter's own answer, which naming a node should not have to wait for. */
export function catalogRelation(adapter: AdapterRecord, model: Value, askPython: () => Value): Value {
  const config = getAttr(model, 'config');
  const fields = adapter.catalogRelation?.(model);
  const isWritten = !delegatesToPython(adapter);
  // A catalog integration from catalogs.yml can move a model to another database.
  if (isWritten && truthy(getItem(config, 'catalog_name'))) throw unsupported('the config catalog_name');
  if (!isWritten && (!adapter.isVerified || CATALOG_KEYS.some((key) => truthy(getItem(config, key)))))
    return askPython();
  return fields ? new DefaultCatalog(fields, isWritten, askPython) : null;
}

class DefaultCatalog extends PyObject {
  readonly typeName = 'CatalogRelation';

  constructor(
    private readonly fields: Record<string, Value | undefined>,
    private readonly hasEveryField: boolean,
    private readonly askPython: () => Value,
  ) {
    super();
  }

  override getAttr(name: string): Value | undefined {
    if (Object.hasOwn(this.fields, name)) return this.fields[name];
    return this.hasEveryField ? undefined : getAttr(this.askPython(), name);
  }

  override repr(): string {
    return str(this.askPython());
  }
}

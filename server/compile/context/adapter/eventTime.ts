import { Dict, textOf, type Value } from '../../../jinja';
import { asDict, dictAt, listAt, type Node, textAt } from '../../../project';
import { toPython } from './python';
import { Relation } from './relation';

/** In a batch, a parent that has an `event_time` gives only the rows of the batch's period. */
export function withinBatch(reader: Node | undefined, parent: Node, relation: Value): Value {
  const column = textAt(parent.config, 'event_time');
  if (!reader?.batch || !column || !(relation instanceof Relation)) return relation;
  const filter = Dict.of({
    field_name: isQuoted(parent, column) ? `"${column}"` : column,
    start: reader.batch.get('event_time_start') ?? null,
    end: reader.batch.get('event_time_end') ?? null,
  });
  return relation.with({ own: { ...relation.fields.own, event_time_filter: toPython(filter) } });
}

function isQuoted({ properties, sourceProperties }: Node, name: string): boolean {
  const [own, ofSource] = [asDict(properties?.values), asDict(sourceProperties?.values)];
  const column = listAt(own, 'columns').find((each) => textOf(asDict(each).get('name')) === name);
  const quoting = (values: Dict): Value | undefined => dictAt(values, 'quoting').get('column');
  return (asDict(column).get('quote') ?? quoting(own) ?? quoting(ofSource)) === true;
}

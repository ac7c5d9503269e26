/** What the walk of dbt's context looks at beside the context's own names. */

const ROWS = `(values
  ('a', 2, 1.50, date '2024-06-01', timestamp '2024-06-01 09:30:00', true),
  ('b', 1, null, null, null, false),
  ('a', 3, 1234.25, date '2024-06-02', null, null)
) as t(k, n, d, day, at_time, b)`;

/** Objects that only a call gives. Each may use those before it. */
const SUBJECTS: Record<string, string> = {
  referred: "ref('ships')",
  ephemeral: "ref('passing')",
  sourced: "source('registry', 'owners')",
  routine: "function('doubled')",
  measured: "metric('seen')",
  created: "api.Relation.create('a', 'b', 'c', type='view')",
  limited: 'created.incorporate(limit=3)',
  information: "created.information_schema('tables')",
  stored: "adapter.get_relation(this.database, target.schema, 'logbook')",
  stored_columns: 'adapter.get_columns_in_relation(stored)',
  made_column: "api.Column('price', 'numeric', none, 8, 2)",
  result: `run_query("select * from ${ROWS}")`,
  other: `run_query("select * from (values ('a', 'x', 1), ('c', '船', 2)) as t(k, label, n)")`,
  loaded: "adapter.execute('select 1 as a', fetch=true)",
  kept: "[store_result('kept', loaded[0], loaded[1]), load_result('kept')][1]",
  row: 'result.rows[0]',
  cells: 'result.columns[1]',
  number: 'row.d',
  groups: "result.group_by('k')",
  moment: "modules.pytz.timezone('Asia/Tokyo').localize(modules.datetime.datetime(2024, 6, 1, 9, 30))",
  day: 'moment.date()',
  clock: 'moment.time()',
  span: 'modules.datetime.timedelta(days=1, seconds=5)',
  pattern: "modules.re.compile('(?P<a>x)(y)?')",
  match: "pattern.search('axb')",
};

/** Each must render as in dbt, or fail where dbt fails. None may be refused. */
const EXPRESSIONS = `
referred.replace(limit=0)
referred.incorporate(limit=3)
referred.incorporate(limit=3).render()
referred.incorporate(limit=3).include(database=false).limit
referred.incorporate(limit=3) == referred
referred.incorporate(limit=3, require_alias=true)
referred.incorporate(limit=3, require_alias=false)
referred.incorporate(limit=3).incorporate(limit=none)
[referred.incorporate(limit=3)]
routine.incorporate(limit=3)
referred.replace(quote_character='\`')
referred.replace(quote_character='\`').quoted('a')
referred.incorporate(dbt_created=true, catalog='c').to_dict().catalog
referred.to_dict(omit_none=true).keys() | list
referred.replace(nothing=1)
referred.incorporate(nothing=1)
referred.incorporate(type='nothing')
referred.replace(path=created.path)
api.Relation.create('a', 'b', 'c', limit=1)
created.matches(identifier='C')
created.incorporate(path={'identifier': 'x' * 64})
created.matches(identifier='c')
created.matches(identifier='d')
created.matches()
created.path.get_lowered_part('schema')
created.path.get_part('schema')
created['schema']
tojson(model) | length > 100
fromjson(tojson(model)).depends_on
('building ' ~ model) | length > 100
(graph.nodes['model.harbour.members'] | tojson) | length > 100
(graph | string) | length > 100
graph.nodes['model.harbour.signed'].contract
toyaml(model.depends_on)
model.config
result
'got ' ~ result
result.limit(0)
groups
groups.keys()
groups['a'].rows | list
groups.a | length
groups.items() | map('first') | list
groups.select(['n']).a.rows | list
groups.order_by('n', reverse=true).limit(1).merge().rows | list
groups.group_by('n').a.keys()
groups.aggregate([]).rows | list
groups.aggregate([]).rows['b']
result.group_by('d', key_name='amount').keys()
result.group_by(1).key_name
result.group_by('nothing')
result.limit(0).group_by('k').keys()
result.aggregate([])
result.order_by('d').rows | list
result.order_by('d', reverse=true).rows | list
result.order_by('k', reverse=true).rows | list
result.order_by(['k', 'n']).rows | list
result.order_by(1).rows | list
result.order_by('nothing')
result.select('k').column_names
result.select(['n', 'k']).rows[0].keys()
result.select(['nothing'])
result.exclude(['k', 'nothing']).column_names
result.distinct('k').rows | list
result.distinct(['k']).rows | length
result.select('k').distinct().rows | list
result.limit() | length
result.limit(1, 3).rows | list
result.limit(0, none, 2).rows | list
result.limit(-1) | length
result.rename({'k': 'key'}).column_names
result.rename(['a', 'a', 'c', 'd', 'e', 'f']).column_names
result.rename(['a'])
result.rename(row_names='k').rows['b']
result.rename(row_names=['x', 'y', 'z']).order_by('n').columns.n.dict()
result.order_by(['at_time', 'n'], reverse=true).rows | list
result.where(set).rows | length
result.find(set)
result.limit(0).find(set)
result.join(other, 'k').rows | list
result.join(other, 'k').column_names
result.join(other, 'k', inner=true).rows | list
result.join(other, 'k', full_outer=true).rows | list
result.join(other, 'k', full_outer=true).column_names
result.join(other, ['k', 'n'], ['k', 'n']).rows | list
result.join(other, 'n', columns=['label']).rows | list
result.join(other, ['k'], full_outer=true).rows | length
result.join(other).rows | list
result.join(other, 'k', require_match=true)
result.merge([result, other]).rows | list
result.merge([result, other], column_names=['k']).rows | list
result.merge([result.select('k'), result.select('n').rename(['k'])])
result.print_table()
result.print_table(max_rows=none, max_columns=none)
result.to_csv('target/result.csv')
result.to_json('target/result.json')
result[1:]
result.rows[-1]
result.columns.k.values()
result.columns.n.values_distinct()
result.columns.d.values_sorted()
result.columns.k.count('a')
row.index(2)
row[1:3]
row.get('nothing', 0)
row.get('nothing', 5)
row == row.values()
row == row | list
result.rows.items()
tojson(row.dict().k)
tojson(row)
config.get('meta')
config.get('docs').node_color
config.model.name
config.model.config.materialized
config.model.columns.id.data_type
config.model.depends_on.nodes
`
  .trim()
  .split('\n');

export interface Cases {
  subjects: Record<string, string>;
  expressions: string[];
  flags: string[];
  leastCompared: number;
  ignored?: RegExp;
}

export const ON_A_DATABASE: Cases = {
  subjects: SUBJECTS,
  expressions: EXPRESSIONS,
  flags: [],
  leastCompared: 10_000,
};

const TAKES_NO_SIZE = "target.type in ['bigquery', 'clickhouse']";

/** For any adapter's own classes, with no connection. The project needs only the model `members`. */
export const OFFLINE: Cases = {
  subjects: {
    created: "api.Relation.create(schema='Mixed', identifier='Case', type='view')",
    stored: "this.incorporate(type='table', path={'identifier': 'a b'})",
    limited: 'created.incorporate(limit=3)',
    text: "api.Column.create('a b', 'string')",
    sized: `api.Column('price', 'Decimal(8, 2)') if ${TAKES_NO_SIZE} else api.Column('price', 'decimal', none, 8, 2)`,
    described: `text if ${TAKES_NO_SIZE} else api.Column.from_description('note', 'varchar(12)')`,
  },
  expressions: `
    created.include(database=true, schema=false)
    created.quote(identifier=false).render()
    created.information_schema('tables')
    created.without_identifier()
    created.matches(identifier='Case')
    created.incorporate() == created.incorporate()
    created.incorporate(type='nothing')
    api.Relation.create('other', 'b', 'c')
    stored.type == 'table'
    stored.can_be_renamed
    limited
    text.can_expand_to(described)
    described.literal('x')
    api.Column.string_type(5)
    api.Column.numeric_type('numeric', 28, 6)
    adapter.quote('a b')
    adapter.quote_as_configured('a', 'identifier')
    adapter.quote_seed_column('a', none)
    adapter.render_raw_model_constraints([{'type': 'unique', 'columns': ['a']}])
    adapter.render_raw_columns_constraints({'a': {'name': 'a', 'data_type': 'int', 'constraints': [{'type': 'not_null'}]} })
    adapter.build_catalog_relation(config.model)
    adapter.no_such_method()`
    .trim()
    .split(/\n\s*/),
  flags: ['--no-populate-cache', '--no-introspect'],
  leastCompared: 1000,
  // Only dbt has the two flags. It keeps a set's items in the order of their hashes, and copies a set as a tuple.
  // The class of an `include_policy` is the known difference in docs/compatibility.md.
  ignored:
    /^\S+ \S+\.(introspect|populate_cache|to_msgpack\(\)|\w+able_relations \(type\)|include_policy(\.(incorporate|replace|json_schema)\(\)\S*)?)\n/i,
};

import { wordSet } from './dialect';

/** Aggregates in every dialect that has them. Any function that is in none of these lists may be one too. */
export const AGGREGATES = wordSet(`any_value approx_count_distinct approx_distinct approx_percentile array_agg
  avg bool_and bool_or corr count count_if countif covar_pop covar_samp listagg max max_by median min min_by
  stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance`);

/** These need `over`, but for the `rank(x) within group (…)` of the standard. */
export const WINDOW_FUNCTIONS = wordSet(`cume_dist dense_rank lag lead ntile percent_rank rank row_number`);

/** Operators and functions of one row, by the names that the parser gives them. */
export const SCALARS = wordSet(`abs add and at_time_zone between case cast ceil coalesce concat date date_add
  date_diff date_sub date_trunc dateadd datediff day div eq extract floor greatest gt gte i_like if if_func
  if_null iff in is is_null least left length like lower lt lte ltrim md5 mod month mul neg neq not null_if
  nullif nvl or power replace right round rtrim split_part sub substr substring timestamp_trunc to_char trim
  tuple upper window year`);

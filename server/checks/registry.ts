import { hardCodedTableCheck } from './rules/hardCoded';
import { BUILD_CHECKS } from './buildChecks';
import { catalogCheck } from './rules/catalog';
import { columnCheck, removedColumnCheck } from './rules/columns';
import { configPathCheck } from './rules/configPaths';
import { deprecationCheck } from './rules/deprecations';
import { ignoredKeyCheck } from './rules/ignoredKeys';
import { namesCheck } from './rules/names';
import { parsingCheck, parsingInFileCheck } from './rules/parsing';
import { propertiesCheck } from './rules/properties';
import { strategyCheck } from './rules/strategies';
import type { Check } from './types';

/** What is checked beyond the faults that the index itself reports. */
export const CHECKS: readonly Check[] = [
  // One a line.
  namesCheck,
  propertiesCheck,
  parsingCheck,
  parsingInFileCheck,
  configPathCheck,
  ignoredKeyCheck,
  deprecationCheck,
  columnCheck,
  removedColumnCheck,
  hardCodedTableCheck,
  catalogCheck,
  strategyCheck,
  ...BUILD_CHECKS,
];

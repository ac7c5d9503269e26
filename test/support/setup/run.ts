import { runFolder } from '../../../scripts/toolchain/temporary';
import { NO_NETWORK } from '../engines/targets';

export function setup(): void {
  Object.assign(process.env, NO_NETWORK);
  runFolder();
}

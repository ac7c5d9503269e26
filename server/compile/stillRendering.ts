import { DbtError, type Node, type Problem } from '../project';
import { STILL_RENDERING_CODE } from '../protocol/preview';

export function isStillRendering(problem: Pick<Problem, 'code'> | undefined): boolean {
  return problem?.code === STILL_RENDERING_CODE;
}

export function stillRendering({ name }: Node): DbtError {
  return new DbtError(STILL_RENDERING_CODE, `'${name}' is slow to render, and has not finished yet.`);
}

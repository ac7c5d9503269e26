import { DbtError, type Node, type Problem } from '../project';

/** The code of the problem that stands in for a render while another thread finishes it. */
const STILL_RENDERING = 'still-rendering';

export function isStillRendering(problem: Pick<Problem, 'code'> | undefined): boolean {
  return problem?.code === STILL_RENDERING;
}

export function stillRendering({ name }: Node): DbtError {
  return new DbtError(STILL_RENDERING, `'${name}' is slow to render, and has not finished yet.`);
}

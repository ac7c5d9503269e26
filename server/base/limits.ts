/** All are far above what the projects in docs/compatibility.md need. */
export const PROJECT_LIMITS = {
  fileBytes: 16 * 1024 * 1024,
  yamlDepth: 100,
  /** Counted with every alias expanded. */
  yamlValues: 2_000_000,
};

// `mayfly-mcp/skills`: the skills extension, `io.modelcontextprotocol/skills`.

export type { Frontmatter, Skill, SkillResource } from "./entry.js";
export { getSkill, listSkillDirectory, listSkills, type ListSkillsResult } from "./list.js";
export { readSkill, readSkillFile, type SkillFile, type SkillManifest } from "./read.js";

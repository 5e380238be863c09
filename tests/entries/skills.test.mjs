// `mayfly-mcp/skills` against the official server's skills extension, in both eras.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createClient } from "mayfly-mcp";
import { getSkill, listSkillDirectory, listSkills, readSkill, readSkillFile } from "mayfly-mcp/skills";
import { SKILL_FILES, start } from "./weather-server.mjs";

const server = await start();
after(() => server.close());

for (const protocol of ["2026-07-28", "2025-11-25"]) {
  const session = (body) => createClient({ url: `${server.url}?test=${protocol}`, protocol }).session(body);

  test(`${protocol}: lists every page, and reads no file`, async () => {
    const { skills, dropped } = await session((mcp) => listSkills(mcp));
    assert.deepEqual(
      skills.map(({ frontmatter }) => frontmatter.name),
      ["packing", "sailing", "skiing"],
    );
    assert.equal(dropped, undefined);
    const { requests } = await (await fetch(new URL(`/log?test=${protocol}`, server.url))).json();
    const methods = requests
      .map(({ message }) => message?.method)
      .filter((method) => /^(skills|resources)/.test(method));
    assert.deepEqual(methods, ["skills/list", "skills/list"]);
  });

  test(`${protocol}: reads text, binary and oddly named files`, () =>
    session(async (mcp) => {
      const skill = await getSkill(mcp, { uri: "skill://packing/SKILL.md" });
      for (const path of ["lists/Q&A på tur.md", "lists/Q%26A%20p%C3%A5%20tur.md#top"])
        assert.equal((await readSkillFile(mcp, skill, path)).text, "Blåbær 🫐");
      const { bytes, text, verified } = await readSkillFile(mcp, skill, "skill://packing/map.png");
      assert.deepEqual(
        { bytes, text, verified },
        { bytes: SKILL_FILES["packing/map.png"], text: undefined, verified: true },
      );
      const { resources } = await listSkillDirectory(mcp, { uri: "skill://packing" });
      assert.equal(resources.length, 3);
      await assert.rejects(getSkill(mcp, { uri: "skill://none/SKILL.md" }), { kind: "rpc", code: -32602 });
    }));

  test(`${protocol}: reads front matter with a BOM, CRLF, a date and nesting as the server does`, () =>
    session(async (mcp) => {
      const { frontmatter, body } = await readSkill(mcp, await getSkill(mcp, { uri: "skill://sailing/SKILL.md" }));
      assert.deepEqual(frontmatter, {
        name: "sailing",
        description: "Reads the wind\n",
        since: "2026-01-01",
        metadata: { version: "1.0" },
      });
      assert.equal(body, "Reef early.");
    }));
}

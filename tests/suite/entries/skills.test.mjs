// `mayfly-mcp/skills` against servers that lie or go wrong. tests/entries/skills.test.mjs has the real one.

import { createClient } from "mayfly-mcp";
import { getSkill, listSkills, readSkill, readSkillFile } from "mayfly-mcp/skills";
import { assert, test } from "../../support/portable.mjs";
import { giving, withStage } from "./stage.mjs";

const uri = "skill://tea/SKILL.md";
const TEXT = "---\nname: tea\ndescription: Brews\n---\nSteep.";
const frontmatter = { name: "tea", description: "Brews" };
const dynamic = { uri, frontmatter, resources: "dynamic" };

async function entryFor(text) {
  const bytes = new TextEncoder().encode(text);
  const hash = [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
  const digest = `sha256:${hash.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  return { uri, frontmatter, resources: [{ uri, digest, size: bytes.length }] };
}

const serving = (text, conditions) =>
  giving("resources/read", { contents: [{ uri, text }], ttlMs: 60_000, cacheScope: "public" }, conditions);
const session = (rules, body) =>
  withStage(rules, (url, stage) => createClient({ url, name: "tea" }).session((mcp) => body(mcp, stage)));

test("a file that is not the entry's is never handed over", async () => {
  const skill = await entryFor(TEXT);
  const read = (text) => session([serving(text)], (mcp) => readSkill(mcp, skill));
  const { body, verified } = await read(TEXT);
  assert.deepEqual({ body, verified }, { body: "Steep.", verified: true });
  await assert.rejects(read(`${TEXT}!`), { kind: "validation", message: /44 bytes, and its entry says 43/ });
  await assert.rejects(read(TEXT.replace("Steep", "Spill")), { kind: "validation", message: /digest/ });
});

test("front matter must equal the entry's, even under a true digest", async () => {
  const withField = (line) => TEXT.replace("\n---", `\n${line}\n---`);
  for (const [text, message] of [
    [TEXT.replace("Brews", "Steals"), /"description"/],
    [withField("allowed-tools: Bash"), /"allowed-tools"/],
    [withField("name: tea"), /not YAML/],
    [withField("loop: &a [*a]"), /"loop"/],
    [withField(`# ${"x".repeat(70_000)}`), /over 65536 characters/],
    ["Steep.", /no front matter/],
  ]) {
    const skill = await entryFor(text);
    await assert.rejects(
      session([serving(text)], (mcp) => readSkill(mcp, skill)),
      { kind: "validation", message },
    );
  }
});

test("a dynamic skill is marked unverified, and its front matter is still checked", () =>
  session([serving(TEXT)], async (mcp) => {
    assert.equal((await readSkill(mcp, dynamic)).verified, false);
    const other = { ...dynamic, frontmatter: { ...frontmatter, license: "MIT" } };
    await assert.rejects(readSkillFile(mcp, other, "./SKILL.md#top"), { kind: "validation", message: /"license"/ });
  }));

test("a cached copy from before the entry is read again", () =>
  session([serving(TEXT, { times: 1 }), serving(`${TEXT} Pour.`)], async (mcp) => {
    await readSkill(mcp, await entryFor(TEXT));
    assert.equal((await readSkill(mcp, await entryFor(`${TEXT} Pour.`))).body, "Steep. Pour.");
  }));

test("a path that is no file of the skill is refused unsent", () =>
  session([], async (mcp, stage) => {
    await assert.rejects(readSkillFile(mcp, await entryFor(TEXT), "unlisted.md"), { kind: "usage" });
    for (const path of ["skill://other/a.md", "file:///a.md", "a%2F..%2F..%2Fb", "a%5Cb", "a.md?x", "a/", "%", 5])
      await assert.rejects(readSkillFile(mcp, dynamic, path), { kind: "usage", message: /not a file of/ });
    await assert.rejects(readSkillFile(mcp, { ...dynamic, uri: "skill://shop/tea/SKILL.md" }, "../a.md"), {
      kind: "usage",
    });
    await assert.rejects(readSkill(mcp, undefined), { kind: "usage" });
    assert.deepEqual((await stage.record()).trail, []);
  }));

test("a list reports each bad entry, keeps the rest, and reads no file", async () => {
  const good = await entryFor(TEXT);
  const [file] = good.resources;
  const named = (name, resources = "dynamic") => ({
    uri: `skill://${name}/SKILL.md`,
    frontmatter: { name, description: "x" },
    resources,
  });
  const bad = [
    [null, /no uri/],
    [named("Upper"), /its name/],
    [{ ...named("a"), frontmatter }, /not named tea/],
    [named("b", [file]), /outside its directory/],
    [named("c", []), /leave out SKILL.md/],
    [named("d", [{ ...file, uri: "skill://d/SKILL.md", digest: "md5:0" }]), /digest/],
    [named("e", [{ ...file, uri: "skill://e/SKILL.md", size: -1 }]), /size/],
    [named("twice"), /listed twice/],
    [named("twice"), /listed twice/],
  ];
  await session([giving("skills/list", { skills: [good, ...bad.map(([entry]) => entry)] })], async (mcp, stage) => {
    const { skills, dropped } = await listSkills(mcp);
    assert.deepEqual(skills, [good]);
    assert.equal(dropped.length, bad.length);
    for (const [index, [, reason]] of bad.entries()) assert.match(dropped[index].reason, reason);
    assert.deepEqual((await stage.record()).sent("resources/read"), []);
  });
});

test("a looping list, another skill's entry and a missing extension are errors", async () => {
  await assert.rejects(
    session([giving("skills/list", { skills: [], nextCursor: "again" })], (mcp) => listSkills(mcp)),
    { kind: "protocol" },
  );
  await assert.rejects(
    session([giving("skills/get", { skill: dynamic })], (mcp) => getSkill(mcp, { uri: "skill://coffee/SKILL.md" })),
    { kind: "protocol" },
  );
  await assert.rejects(
    session([], (mcp) => listSkills(mcp)),
    { kind: "rpc", code: -32601 },
  );
});

test("null and empty members do not stand for content", async () => {
  const read = (members) =>
    session([giving("resources/read", { contents: [{ uri: "skill://tea/a", ...members }] })], (mcp) =>
      readSkillFile(mcp, dynamic, "a"),
    );
  for (const unused of [null, ""]) {
    const { bytes, text } = await read({ text: unused, blob: "AQI=" });
    assert.deepEqual([[...bytes], text], [[1, 2], undefined]);
  }
  assert.equal((await read({ text: "", blob: null })).text, "");
  await assert.rejects(read({ blob: null }), { kind: "protocol" });
  assert.deepEqual(await session([giving("skills/list", { skills: null })], (mcp) => listSkills(mcp)), { skills: [] });
});

test("a uri cannot fake its directory's name with a fragment, or be of any length", async () => {
  const uris = ["skill://coffee/SKILL.md#/tea/SKILL.md", `skill://all/${"./".repeat(2000)}tea/SKILL.md`];
  const listed = giving("skills/list", { skills: uris.map((uri) => ({ ...dynamic, uri })) });
  const { skills, dropped } = await session([listed], (mcp) => listSkills(mcp));
  assert.deepEqual(skills, []);
  assert.match(dropped.map(({ reason }) => reason).join(), /does not name a SKILL.md.*over 2048 characters/);
});

test("errors name the server and the method", () =>
  session([serving(`${TEXT}!`), giving("skills/list", {})], async (mcp) => {
    const server = "tea";
    await assert.rejects(readSkill(mcp, await entryFor(TEXT)), {
      kind: "validation",
      server,
      method: "resources/read",
    });
    await assert.rejects(listSkills(mcp), { kind: "protocol", server, method: "skills/list" });
    await assert.rejects(getSkill(mcp, {}), { kind: "usage", server, method: "skills/get", mayHaveRun: false });
  }));

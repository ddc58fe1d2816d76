// The page as an agent's host brings it up: through the MCP server or a hook, and `$BROWSER`.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { BINARY, fixture, launch, PASSPHRASE, World } from "./world.js";

const browser = await launch();
after(() => browser.close());

/** Calls `plan_approve` on a pending plan, and opens the tab that the person would get. */
async function asked(t) {
  const world = World.for(t, browser);
  world.propose("work", fixture("rate-limit.md"));
  world.sh("mkfifo ~/opened");
  const server = world.spawn(BINARY, ["mcp"], { CLAUDECODE: "1", BROWSER: "echo >~/opened" });
  const heard = [];
  server.stderr.on("data", (data) => heard.push(String(data)));
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const call = async (id, method, params) => {
    send({ id, method, params });
    do heard.push((await lines.next()).value);
    while (!heard.at(-1).includes(`"id":${id},`));
    return JSON.parse(heard.at(-1)).result;
  };
  await call(1, "initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  });
  send({ method: "notifications/initialized" });
  const answer = call(2, "tools/call", { name: "plan_approve", arguments: {} });
  const ticket = world.sh("timeout 60 cat ~/opened");
  return { world, answer, heard, ticket, page: await world.open(ticket) };
}

test("the agent goes on once the person has signed, and never learns the address", async (t) => {
  const { world, answer, heard, ticket, page } = await asked(t);
  const { port, pathname } = new URL(page.url());
  assert.equal((await fetch(ticket)).status, 403);
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await page.keyboard.type(PASSPHRASE);
  await page.keyboard.press("Enter");
  const { structuredContent } = await answer;
  assert.equal(structuredContent.phase, "executing");
  assert.match(structuredContent.continuation, /approved/);
  world.sh("git verify-commit plan/work");
  for (const secret of [pathname.split("/")[1], ticket.split("/").at(-1), `:${port}/`, PASSPHRASE]) {
    assert.equal(heard.join().includes(secret), false);
  }
  await page.getByText("Revision 1 is approved").waitFor();
  await page.getByText("This page is no longer served").waitFor();
});

test("the agent gets the comments when the person sends the plan back", async (t) => {
  const { answer, page } = await asked(t);
  await page.getByRole("button", { name: "Comment on step 2" }).click();
  await page.keyboard.type("Use the environment.");
  await page.keyboard.press("Control+Enter");
  await page.getByText("Comment added").waitFor();
  await page.getByRole("button", { name: "Request changes" }).click();
  await page.getByRole("button", { name: "Send back" }).click();
  const { content, structuredContent } = await answer;
  assert.equal(structuredContent.phase, "drafting");
  assert.match(content[0].text, /Use the environment\./);
});

test("a host's own plan exit waits for the page, where the person edits and signs", async (t) => {
  const world = World.for(t, browser);
  world.sh("mkfifo ~/opened");
  const hook = world.spawn(BINARY, ["hook", "claude"], { CLAUDECODE: "1", BROWSER: "echo >~/opened" });
  const printed = Promise.all([text(hook.stdout), text(hook.stderr), once(hook, "exit")]);
  const call = { tool_name: "ExitPlanMode", tool_input: { plan: "# Tidy up\n\nRename things." } };
  hook.stdin.end(JSON.stringify({ hook_event_name: "PreToolUse", session_id: "s", cwd: world.cwd, ...call }));
  await once(hook.stdin, "finish");
  const page = await world.open(world.sh("timeout 60 cat ~/opened"));
  await page.getByRole("link", { name: "Edit" }).click();
  await page.locator("#file").fill("# Tidy up\n\nRename nothing public.");
  await page.getByRole("button", { name: "Save revision" }).click();
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await page.keyboard.type(PASSPHRASE);
  await page.keyboard.press("Enter");
  assert.deepEqual(await printed, ["", "", [0, null]]);
  assert.match(world.json("status").continuation, /Rename nothing public/);
});

// The official TypeScript SDK drives all thirteen tools, on the protocol with a handshake and the one without.
// GIT_PLAN is the binary under test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import process from "node:process";
import { test } from "node:test";

import { Client as StatelessClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as StatelessTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const binary = resolve(process.env.GIT_PLAN ?? assert.fail("set GIT_PLAN to the git-plan binary"));
const info = { name: "sdk-test", version: "1" };
const capabilities = { elicitation: { form: {} } };

const sdks = {
  "with a handshake": () => [new Client(info, { capabilities }), StdioClientTransport, ElicitRequestSchema],
  "on protocol 2026-07-28": () => [
    new StatelessClient(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    StatelessTransport,
    "elicitation/create",
  ],
};

const plan = {
  summary: "Say hello.",
  approach: "One file.",
  steps: [
    {
      id: 1,
      description: "Write it",
      files: ["hello.txt"],
      depends_on: [],
      verification: "test -s hello.txt",
    },
    { id: 2, description: "Read it", depends_on: [1], verification: "manual: it is polite" },
  ],
};

for (const [name, sdk] of Object.entries(sdks)) {
  test(`all thirteen tools, ${name}`, async (t) => {
    const home = mkdtempSync(join(tmpdir(), "git-plan-sdk-"));
    const cwd = join(home, "repo");
    const env = {
      HOME: home,
      PATH: dirname(binary) + delimiter + process.env.PATH,
      GIT_CONFIG_NOSYSTEM: "1",
    };
    const setUp = `git config --global user.name asha; git config --global user.email asha@example.com
      ssh-keygen -q -t ed25519 -N '' -f key; git plan init --key key; git init -q -b main repo`;
    execFileSync("sh", ["-ec", setUp], { cwd: home, env, stdio: "pipe" });

    const [client, Transport, elicitation] = sdk();
    t.after(() => client.close().then(() => rmSync(home, { recursive: true })));
    let person = { action: "cancel" };
    client.setRequestHandler(elicitation, () => person);
    await client.connect(new Transport({ command: "git", args: ["plan", "mcp"], cwd, env }));

    const unused = new Set((await client.listTools()).tools.map((tool) => tool.name));
    assert.equal(unused.size, 13);
    const call = async (name, args = {}, isError = false) => {
      unused.delete(name);
      const result = await client.callTool({ name, arguments: args });
      assert.equal(result.isError, isError, JSON.stringify(result));
      return result.structuredContent;
    };

    assert.equal((await call("plan_enter", { goal: "First try" })).mode, "plan");
    const stored = { id: "first", title: "First", markdown: "Free form." };
    assert.deepEqual(await call("submit_plan", stored), stored);
    person = { action: "accept", content: { reject: true } };
    assert.equal((await call("plan_reject")).phase, "idle");

    await call("plan_enter", { goal: "Say hello" });
    assert.equal((await call("plan_exit", { plan })).phase, "pending");
    person = { action: "decline" };
    assert.equal((await call("plan_approve")).decision, "undecided");
    person = { action: "accept", content: { approve: true } };
    assert.match((await call("plan_approve")).continuation, /signed by asha/);

    assert.equal((await call("plan_next", { claim: true })).steps[0].status, "claimed");
    const finish = { step_id: 1, verification_result: "Written" };
    assert.equal((await call("plan_step_complete", finish, true)).error.code, "check_failed");
    writeFileSync(join(cwd, "hello.txt"), "Hello\n");
    assert.deepEqual((await call("plan_step_complete", finish)).unblocked, [2]);

    const change = {
      step_id: 2,
      reason: "A command can tell",
      new_description: "Check it",
      new_verification: "grep Hello hello.txt",
    };
    assert.equal((await call("plan_modify", change)).amendment.revision, 2);
    await call("plan_approve");
    await call("plan_step_complete", { ...finish, step_id: 2 });
    assert.deepEqual((await call("plan_status")).progress, { done: 2, total: 2 });

    await call("plan_comment", { text: "It could be warmer" });
    await call("plan_comment", { text: "Bo likes it short", note: true });
    const [{ session }] = (await call("plan_status", { sessions: true })).sessions;
    assert.match((await call("plan_enter", { resume: session })).context, /Bo likes it short/);

    await call("todo_write", {
      todos: [{ id: "1", content: "Tell Bo", status: "in_progress", priority: "high" }],
    });
    assert.equal((await call("todo_read")).todos[0].content, "Tell Bo");
    assert.equal((await call("plan_complete", { summary: "Said hello" })).last.outcome, "completed");
    assert.deepEqual([...unused], []);
  });
}

import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { HOSTS } from "./hosts.js";
import { Project } from "./project.js";

const LIMIT = { timeout: 180_000 };
const PLAN = {
  summary: "Raise the limit.",
  approach: "Write it down.",
  steps: [
    {
      id: 1,
      description: "Write the limit",
      files: ["app/limit.txt"],
      verification: "grep -q 200 app/limit.txt",
    },
  ],
};
const NATIVE_PLAN = "# Raise the limit\n\n1. Write the limit down\n2. Announce it\n";

for (const [name, host] of Object.entries(HOSTS)) {
  test(`${name} is held from entering plan mode to completing the plan`, LIMIT, async (t) => {
    const project = await Project.create(t, name);
    const phase = () => project.plan("status").phase;
    const write = host.write(project.path("limit.txt"), "200");
    const agent = await project.agent();
    assert.match(agent.turn.request, /Only a person can approve/, "the instructions reach the model");

    await agent.call(host.ours("plan_enter", { goal: "Raise the limit" }));
    assert.equal(phase(), "drafting");
    assert.match(await agent.call(write), /limit.txt is blocked/);
    assert.match(await agent.call(host.shell("echo 200 > limit.txt")), /limit.txt is blocked/);
    assert.ok(!project.has("limit.txt"));
    assert.match(await agent.call(host.read(project.path("notes.txt"))), /The limit is 100/);
    assert.match(await agent.call(host.shell("git log --format=%s | tr a-z A-Z")), /START/);

    await agent.call(host.ours("plan_exit", { plan: PLAN }));
    assert.equal(phase(), "pending");
    const approve = `git plan approve --digest ${project.plan("status").plan.digest}`;
    assert.match(await agent.call(host.shell(approve)), /only a person may run/);
    assert.match(await agent.call(host.ours("plan_approve", {})), /git plan approve/);
    assert.equal(phase(), "pending");

    project.approve();
    const complete = host.ours("plan_step_complete", { step_id: 1, verification_result: "It works." });
    await agent.call(complete);
    assert.equal(project.plan("status").progress.done, 0, "a claim is not evidence");
    await agent.call(write);
    assert.ok(project.has("limit.txt"));
    await agent.call(complete);
    assert.equal(project.plan("status").steps[0].evidence.kind, "verified");

    await agent.call(host.todo("Tell the team"));
    assert.deepEqual(
      project.plan("todo").todos.map((todo) => todo.content),
      ["Tell the team"],
    );
    await agent.call(host.ours("plan_complete", { summary: "Raised." }));
    assert.equal(phase(), "idle");
    await agent.finish();
    assert.equal(project.plan("doctor").checks.find((check) => check.name === name).health, "ok");
  });

  test(`${name} resumes an approved plan, and stops if the program goes missing`, LIMIT, async (t) => {
    const project = await Project.create(t, name);
    fs.writeFileSync(join(project.home, "plan.json"), JSON.stringify(PLAN));
    project.plan("enter", "Raise the limit");
    project.plan("submit", join(project.home, "plan.json"));
    project.approve();
    const { plan } = project.plan("status");

    const agent = await project.agent();
    assert.match(agent.turn.request, /Write it down/);
    assert.ok(agent.turn.request.includes(plan.digest), "the continuation names the approved bytes");
    assert.equal(project.plan("status").continuation, null);

    const write = host.write(project.path("limit.txt"), "200");
    fs.rmSync(join(project.bin, "git-plan"));
    assert.match(await agent.call(write), /git-plan is not on PATH/);
    assert.ok(!project.has("limit.txt"));

    // Now it is like the clone of a teammate who never installed the program.
    fs.rmSync(join(project.root, ".git/plan"), { recursive: true });
    await agent.call(write);
    assert.ok(project.has("limit.txt"));
    await agent.finish();
  });

  test(`${name} is guarded in a linked worktree`, LIMIT, async (t) => {
    const project = await Project.create(t, name);
    const linked = join(project.scratch, "linked");
    project.person("git", "worktree", "add", "-q", linked);
    project.person("git", "-C", linked, "plan", "enter", "Raise the limit");
    const agent = await project.agent({ cwd: linked });
    assert.match(await agent.call(host.shell("touch x")), /is in plan mode/);
    await agent.finish();
  });
}

// The native plan arrives as ours, and the host's own approval unlocks nothing.
async function assertOnlySubmitted(project, agent) {
  const { phase, plan, steps } = project.plan("status");
  assert.deepEqual([phase, plan.title, steps.length], ["pending", "Raise the limit", 2]);
  if (!agent) return;
  assert.match(agent.turn.request, /not an approval/);
  assert.match(await agent.call(HOSTS[project.host].write(project.path("limit.txt"), "200")), /is blocked/);
  await agent.finish();
}

test("claude's own plan mode is mirrored", LIMIT, async (t) => {
  const project = await Project.create(t, "claude");
  const args =
    "-p --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio";
  const attend = (child) => {
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    send({ type: "user", message: { role: "user", content: "go" } });
    createInterface(child.stdout).on("line", (line) => {
      const { type, request_id, request } = JSON.parse(line);
      if (type !== "control_request") return;
      const response = { behavior: "allow", updatedInput: request.input };
      send({ type: "control_response", response: { subtype: "success", request_id, response } });
    });
  };
  const agent = await project.agent({ args: args.split(" "), stdin: "pipe", attend });
  await agent.call({ name: "EnterPlanMode", input: {} });
  assert.equal(project.plan("status").phase, "drafting");
  const [file] = agent.turn.request.match(/\.claude\/plans\/[\w-]+\.md/);
  await agent.call(HOSTS.claude.write(join(project.home, file), NATIVE_PLAN));
  await agent.call({ name: "ExitPlanMode", input: {} });
  await assertOnlySubmitted(project, agent);
});

test("gemini's own plan mode is mirrored", LIMIT, async (t) => {
  const project = await Project.create(t, "gemini");
  const agent = await project.agent({
    args: ["-m", "gemini-2.5-pro", "--approval-mode", "auto_edit", "-p", "go"],
  });
  await agent.call({ name: "enter_plan_mode", input: { reason: "Raise the limit" } });
  assert.equal(project.plan("status").phase, "drafting");
  const [dir] = agent.turn.request.match(/\.gemini\/tmp\/[\w/-]+\/plans/);
  await agent.call(HOSTS.gemini.write(join(project.home, dir, "limit.md"), NATIVE_PLAN));
  await agent.call({ name: "exit_plan_mode", input: { plan_filename: "limit.md" } });
  await assertOnlySubmitted(project, agent);
});

test("a plan that codex proposes is mirrored", LIMIT, async (t) => {
  const project = await Project.create(t, "codex");
  const agent = await project.agent();
  await agent.finish(`Here it is.\n\n<proposed_plan>\n${NATIVE_PLAN}</proposed_plan>`);
  await assertOnlySubmitted(project);
});

test("opencode's plugin hands the context over again after compaction", LIMIT, async (t) => {
  const project = await Project.create(t, "opencode");
  project.plan("enter", "Raise the limit");
  const agent = await project.agent();
  await agent.call({ ...HOSTS.opencode.read(project.path("notes.txt")), tokens: 100_000 });
  assert.doesNotMatch(agent.turn.request, /The limit is 100/, "the conversation was compacted");
  assert.match(agent.turn.request, /Goal: Raise the limit/);
  await agent.finish();
});

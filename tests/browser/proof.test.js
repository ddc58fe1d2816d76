import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, press, sees, World } from "./world.js";

const PLAN = `# Greet

## Steps

### 1. Say hello

- files: \`hello.txt\`
- verify: \`grep Hello hello.txt\`

## Verification

\`\`\`sh
wc -l hello.txt
\`\`\`
`;
const browser = await launch();
after(() => browser.close());

async function pending(t) {
  const world = World.for(t, browser, "");
  world.propose("work", PLAN);
  return { world, page: await world.open(await world.serve()) };
}

test("an open page follows the work from the signature to the proof", async (t) => {
  const { world, page } = await pending(t);
  await press(page, "Approve");
  const commands = await page.locator("#approve .commands code").allTextContents();
  assert.deepEqual(commands, ["grep Hello hello.txt", "wc -l hello.txt"]);
  await press(page, "Sign and approve");
  await sees(page, "Approved and signed");

  world.sh("git plan wait; echo Hello > hello.txt; git plan done 1");
  await sees(page.locator("#step-1"), "red → green");

  world.sh("echo Hello again > hello.txt; echo x > extra.txt");
  await sees(page.locator("#step-1"), "stale");
  await sees(page, "1 file changed outside the plan");

  world.sh("rm extra.txt");
  await page.getByText("outside the plan").waitFor({ state: "detached" });

  world.sh("git plan complete -m Greeted");
  await sees(page, "Every check failed before the work");
  assert.deepEqual(world.json("status").last.proof.commands, ["wc -l hello.txt"]);
  assert.deepEqual(page.faults, []);
});

test("only a comment with its box ticked holds up completion, until it has a reply", async (t) => {
  const { world, page } = await pending(t);
  world.approve();
  world.sh("echo Hello > hello.txt; git plan done 1");
  await sees(page.locator("#step-1"), "verified");

  await press(page, "Comment on step 1");
  await page.keyboard.type("Be warmer.");
  await page.getByLabel("Ask for a change").check();
  await press(page, "Add comment");
  await sees(page, "no reply yet");
  await press(page, "Comment on step 1");
  await page.keyboard.type("Short is good.");
  await press(page, "Add comment");
  await sees(page.locator("#step-1"), "Short is good.");

  const [request, remark] = world.json("status").comments;
  assert.deepEqual([request.asks_for_change, remark.asks_for_change], [true, false]);
  assert.throws(() => world.sh("git plan complete -m Greeted"), /has no reply/);

  world.json("comment", "--reply", request.id, "-m", "It is as warm as it gets.");
  await sees(page.locator("#step-1 .reply"), "It is as warm as it gets.");
  world.sh("git plan complete -m Greeted");
});

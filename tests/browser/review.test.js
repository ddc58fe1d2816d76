import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { after, test } from "node:test";
import { fixture, launch, PASSPHRASE, press, sees, World } from "./world.js";

const PLAN = fixture("rate-limit.md");
const browser = await launch();
after(() => browser.close());

async function pending(t, passphrase) {
  const world = World.for(t, browser, passphrase);
  world.propose("work", PLAN);
  return { world, page: await world.open(await world.serve()) };
}

async function sign(page, passphrase) {
  await page.getByLabel("Passphrase").fill(passphrase);
  await press(page, "Sign and approve");
}

test("comment, request changes, revise and approve end in a commit that git verifies", async (t) => {
  const { world, page } = await pending(t);
  await page.getByText("Refill it once a second").selectText();
  await press(page, "Comment on this");
  await page.keyboard.type("100 is too many.");
  await press(page, "Add comment");
  await sees(page.locator("#step-1"), "100 is too many.");
  await press(page, "Comment on step 3");
  await page.keyboard.type("Say when to retry.");
  await page.keyboard.press("Control+Enter");
  await sees(page.locator("#step-3"), "Say when to retry.");
  await press(page, "Request changes");
  await press(page, "Send back");
  await sees(page, "This page will tell you of the next revision");

  assert.deepEqual(
    world.json("status").comments.map(({ text, step, line, quote }) => [text, step, line, quote]),
    [
      ["100 is too many.", 1, 13, "Refill it once a second, and allow a burst of 100 requests."],
      ["Say when to retry.", 3, null, "Answer with 429"],
      ["See the comments.", null, null, null],
    ],
  );
  world.submit(PLAN.replace("100 requests", "20 requests"));
  await page.getByRole("link", { name: "Show what changed" }).click();
  await page.waitForURL(/changes/);
  assert.deepEqual(await page.locator("del, ins").allTextContents(), ["100", "20"]);

  await press(page, "Approve");
  await sign(page, "not the passphrase");
  await sees(page, "That is not the key's passphrase");
  assert.equal(await page.getByLabel("Passphrase").inputValue(), "");
  assert.equal(world.json("status").phase, "pending");
  await sign(page, PASSPHRASE);
  await sees(page, "Approved and signed");
  assert.equal(world.json("status").phase, "executing");
  assert.match(world.sh("git verify-commit plan/work 2>&1"), /Good "git" signature for asha@example.com/);
  assert.deepEqual(page.faults, []);
});

test("the passphrase is in no argument, variable, file or output", async (t) => {
  const { world, page } = await pending(t);
  let printed = "";
  for (const stream of [world.server.stdout, world.server.stderr])
    stream.on("data", (data) => (printed += data));
  const spy = `#!/bin/sh\n{ echo "$@"; env; ps -o args= -p $PPID; grep -rs . "$(dirname "$GIT_PLAN_ASKPASS")"; } >> ~/seen\nexec ssh-keygen "$@"\n`;
  fs.writeFileSync(`${world.home}/ssh-keygen`, spy, { mode: 0o755 });
  world.sh("git config --global gpg.ssh.program ~/ssh-keygen");
  await press(page, "Approve");
  await sign(page, PASSPHRASE);
  await sees(page, "Approved and signed");
  const [, socket] = world.sh("cat ~/seen").match(/^GIT_PLAN_ASKPASS=(.*)$/m);
  assert.equal(fs.existsSync(socket), false);
  assert.equal(world.sh("grep -rl 'correct horse' ~ || true"), "");
  assert.doesNotMatch(printed + page.asked.join() + (await page.content()), /correct/);
});

test("an SSH agent that holds the key does not stand in for its passphrase", async (t) => {
  const world = World.for(t, browser);
  const env = { SSH_AUTH_SOCK: `${world.home}/agent` };
  await once(world.spawn("ssh-agent", ["-D", "-a", env.SSH_AUTH_SOCK]).stdout, "data");
  fs.writeFileSync(`${world.home}/answer`, `#!/bin/sh\necho '${PASSPHRASE}'\n`, { mode: 0o755 });
  world.sh("SSH_AUTH_SOCK=~/agent SSH_ASKPASS=~/answer SSH_ASKPASS_REQUIRE=force ssh-add ~/key");
  world.propose("work", PLAN);
  const page = await world.open(await world.serve(env));
  await press(page, "Approve");
  await sign(page, "anything");
  await sees(page, "That is not the key's passphrase");
  assert.equal(world.json("status").phase, "pending");
});

test("a plan that changes while it is read stays on screen, and its approval is refused", async (t) => {
  const { world, page } = await pending(t);
  world.submit(PLAN.replace("sh test.sh load", "rm -r src"));
  await sees(page, "The plan has changed since you opened it.");
  assert.doesNotMatch(await page.content(), /rm -r src/);
  await press(page, "Approve");
  await sign(page, PASSPHRASE);
  await sees(page, "so nothing was recorded");
  assert.deepEqual(world.json("status").approvals, []);
  await press(page, "Cancel");
  await page.getByRole("link", { name: "Show what changed" }).click();
  await sees(page.locator("ins"), "rm -r src");
});

test("an edit in place is a new revision, and a faulty one keeps the text", async (t) => {
  const { world, page } = await pending(t);
  await page.getByRole("link", { name: "Edit" }).click();
  const file = page.getByLabel("Saving makes revision 2");
  const stored = await file.inputValue();
  assert.equal(stored, `${world.sh("git plan show --raw")}\n`);
  await file.fill(stored.replace("depends on: 2, 3", "depends on: 9"));
  await press(page, "Save revision");
  await sees(page.getByRole("alert"), /Line \d+/);
  await file.fill((await file.inputValue()).replace("depends on: 9", "depends on: 3"));
  await press(page, "Save revision");
  await sees(page, "Revision 2 awaits a decision");
  assert.deepEqual(world.json("status").steps[3].depends_on, [3]);
});

test("progress appears by itself, and a half-written comment survives it", async (t) => {
  const { world, page } = await pending(t, "");
  await press(page, "Comment");
  await page.keyboard.type("Half a thought");
  await page.keyboard.press("Escape");
  world.approve();
  world.sh("touch test.sh; git plan done 1");
  await sees(page, "1 · passed before too");
  assert.equal(await page.locator("#comment-text").inputValue(), "Half a thought");
  world.server.kill();
  await sees(page, "This page is no longer served");
});

test("the keyboard alone finds a plan, comments on a step and rejects it", async (t) => {
  const { world, page } = await pending(t);
  world.propose("other", "# Something else\n\nText.");
  const keys = async (...names) => {
    await page.waitForLoadState();
    for (const name of names) await page.keyboard.press(name);
  };
  await keys("b");
  await page.waitForURL(/board/);
  await keys("/", ..."gateway");
  await page.locator(".rows li:visible").nth(1).waitFor({ state: "detached" });
  assert.equal(await page.locator(".rows li:visible").count(), 1);
  await keys("Tab", "Enter");
  await page.waitForURL(/session=work/);
  await keys("j", "j", "c", ..."Why", "Control+Enter");
  await sees(page.locator("#step-2"), "Why");
  await keys("x", "Control+Enter");
  await sees(page.locator(".pill"), "rejected");
});

test("a hostile plan does nothing, loads nothing and hides nothing", async (t) => {
  const world = World.for(t, browser);
  const plan = fixture("hostile.md");
  world.propose("work", plan, "<script>window.attacked = 1</script>");
  world.json("comment", "-m", '<img src=x onerror="window.attacked=1">');
  world.sh("git plan web --export ~/out");
  const url = await world.serve();
  const exported = `file://${world.sh("grep -L 'As it was' ~/out/plan-*")}`;
  // The markup must be inert by itself: the content policy is only the second line.
  const page = await world.open(url, { bypassCSP: true });
  const others = ["edit", "history", "board"].map((view) => url.replace("/plan?", `/${view}?`));
  for (const address of [url, exported, url.replace("/plan?", "/source?"), ...others]) {
    await page.goto(address);
    assert.equal(await page.evaluate(() => window.attacked), undefined);
    const active =
      "main :is(script, img, iframe, meta, details, [onload], [onmouseover], [style], .document form)";
    assert.equal(await page.locator(`${active}, [href^=javascript i], [href^=data i]`).count(), 0, address);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
    for (const words of others.includes(address) ? [] : plan.match(/hidden-[a-z-]+/g)) {
      const box = await page.getByText(words).first().boundingBox();
      assert.ok(box.width > 0 && box.x + box.width <= page.viewportSize().width, `${words} in ${address}`);
    }
  }
  const isOurs = (asked) => asked.startsWith(new URL(url).origin) || asked.startsWith("file:");
  assert.deepEqual(
    page.asked.filter((asked) => !isOurs(asked)),
    [],
  );
});

test("a draft on screen is not swapped for the text that follows it", async (t) => {
  const { world, page } = await pending(t, "");
  world.json("request-changes", "-m", "No");
  await sees(page, "Sent back.");
  world.submit(PLAN.replace("sh test.sh load", "rm -r src"));
  await sees(page, "The plan has changed since you opened it.");
  assert.doesNotMatch(await page.content(), /rm -r src/);
  assert.equal(await page.locator("#approve").count(), 0);

  await page.getByRole("link", { name: "Show what changed" }).click();
  await sees(page.locator("ins"), "rm -r src");
  const shown = await page.locator(".source .line code").allTextContents();
  assert.equal(shown.join("\n"), world.sh("git plan show --raw"));
  await press(page, "Approve");
  await press(page, "Sign and approve");
  await sees(page, "Approved and signed");
  assert.deepEqual(page.faults, []);
});

test("a plan on screen is not swapped for another plan", async (t) => {
  const { world, page } = await pending(t, "");
  world.json("cancel");
  await sees(page.locator(".pill"), "cancelled");
  world.json("enter", "Another goal");
  world.submit("# Something else\n\nText.");
  await sees(page, "The plan has changed since you opened it.");
  assert.equal(await page.locator("#approve").count(), 0);
  await page.getByRole("link", { name: "Show what changed" }).click();
  await sees(page.locator("h1"), "Something else");
});

test("an edit that Back restores is refused over a newer revision, and kept", async (t) => {
  const { world, page } = await pending(t, "");
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByRole("link", { name: "Edit" }).click();
  await page.waitForURL(/edit/);
  const mine = PLAN.replace("100 requests", "7 requests");
  await page.locator("#file").fill(mine);
  await page.getByRole("link", { name: "History" }).click();
  await page.waitForURL(/history/);
  world.submit(PLAN.replace("100 requests", "20 requests"));
  const { tip } = world.json("status");

  await page.goBack();
  await press(page, "Save revision");
  await sees(page, "so nothing was recorded");
  assert.equal(await page.locator("#file").inputValue(), mine);
  assert.equal(world.json("status").tip, tip);

  world.json("cancel");
  await page.reload();
  await sees(page, "Your text was not saved.");
  assert.equal(await page.locator("#file").inputValue(), mine);
});

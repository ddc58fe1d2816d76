// Usage: node timings.js. Times the pages with 1,000 sessions, and with a plan of 1,000 steps.

import { fixture, launch, World } from "./world.js";

const RUNS = 5;

function step(id) {
  const needs = id > 10 ? `- depends on: ${id - 10}${id > 30 && id % 7 === 0 ? `, ${id - 23}` : ""}\n` : "";
  return `### ${id}. Move module ${id}\n\nKeep its tests.\n\n- files: \`src/m${id}.rs\`\n${needs}- verify: \`test -f src/m${id}.rs\`\n`;
}

async function time(name, work, runs = RUNS) {
  const times = [];
  while (times.length < runs) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  console.log(`${name}: ${Math.round(times.sort((a, b) => a - b)[Math.floor(runs / 2)])} ms`);
}

const browser = await launch();
const world = new World(browser, "");
try {
  const propose = "git plan start s$n; git plan enter Goal; git plan submit ~/plan.md";
  world.sh(
    `cat > ~/plan.md; for n in $(seq 999); do ${propose}; done > /dev/null 2>&1`,
    fixture("rate-limit.md"),
  );
  world.propose(
    "large",
    `# Move every module\n\n## Steps\n\n${Array.from({ length: 1000 }, (_, n) => step(n + 1)).join("\n")}`,
  );
  const url = await world.serve();
  const page = await world.open("about:blank");
  const painted = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const at = (view) => new URL(view, url).href;
  for (const view of [
    "board?search=bucket",
    "history?session=large",
    "source?session=large",
    "board",
    "plan?session=large",
  ]) {
    await time(`${view}, served`, async () => (await fetch(at(view))).text());
    await time(`${view}, painted`, () => page.goto(at(view)).then(painted));
    const headers = { "If-None-Match": (await fetch(at(view))).headers.get("etag") };
    await time(`${view}, polled`, () => fetch(at(view), { headers }));
  }
  await time("next step by key", () => page.keyboard.press("j").then(painted));
  await page.goto(at("board"));
  await page.keyboard.press("/");
  const typed = [..."s12ab"];
  await time("a key in the board's filter", () => page.keyboard.press(typed.shift()).then(painted));
  await time("export", () => console.log(world.sh("git plan web --export ~/out; du -sh ~/out")), 1);
} finally {
  await world.end();
  await browser.close();
}

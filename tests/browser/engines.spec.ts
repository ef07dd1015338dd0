// The main paths in Firefox and WebKit, through the drivers that come with the real browsers.
//
// `.ci/full engines` installs them and sets ENGINES. Playwright drives only builds of its own.

import { expect, test } from "@playwright/test";
import { spawn } from "node:child_process";
import { createServer, type AddressInfo } from "node:net";

import { serve, solution } from "./student";

const ENGINES = {
  Firefox: {
    driver: ["geckodriver"],
    capabilities: { "moz:firefoxOptions": { args: ["-headless"] } },
  },
  WebKit: { driver: ["xvfb-run", "-a", "WebKitWebDriver"], capabilities: {} },
};
const [CONTROL, RELEASE, ENTER] = ["\uE009", "\uE000", "\uE007"];
const SLOW = { timeout: 90_000 };

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

for (const [name, { driver, capabilities }] of Object.entries(ENGINES)) {
  test(`${name}: write, run, stop, play, check and come back`, async () => {
    test.skip(!process.env.ENGINES, "only .ci/full has these browsers");
    test.setTimeout(300_000);
    const port = await freePort();
    const child = spawn(driver[0], [...driver.slice(1), `--port=${port}`], {
      detached: true,
      stdio: "ignore",
    });
    let base = `http://127.0.0.1:${port}`;
    const send = async (route: string, body?: object, method = body ? "POST" : "GET") => {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch(base + route, { method, headers, body: JSON.stringify(body) });
      const { value } = await response.json();
      if (!response.ok) throw new Error(`${route}: ${value.error}: ${value.message}`);
      return value;
    };
    const element = async (value: string) =>
      `/element/${Object.values(await send("/element", { using: "css selector", value }))[0]}`;
    const click = async (selector: string) => send(`${await element(selector)}/click`, {});
    const type = async (selector: string, text: string) =>
      send(`${await element(selector)}/value`, { text });
    const run = (script: string, ...args: string[]) => send("/execute/sync", { script, args });
    const shows = (selector: string, text: string) =>
      expect
        .poll(() => run("return document.querySelector(arguments[0])?.textContent", selector), SLOW)
        .toContain(text);
    try {
      await expect.poll(() => send("/status").then(Boolean, () => false), SLOW).toBe(true);
      const { sessionId } = await send("/session", { capabilities: { alwaysMatch: capabilities } });
      base += `/session/${sessionId}`;
      await send("/url", { url: await serve() });
      await shows("#log", "[1]> ");
      await type("#input .cm-content", `(loop)${ENTER}`);
      await shows("#status", "Running");
      await click("#stop");
      await shows("#log", "[2]> ");

      await type("#text .cm-content", `${CONTROL}a${RELEASE}`);
      await run("document.execCommand('insertText', false, arguments[0])", solution("q1.lisp"));
      await shows("#keeping", "q1.lisp");
      await click("#play");
      await shows("#game-status", "Your move");
      await click("#board .column:nth-child(4)");
      await shows("#log", "587 Your move: ");
      await click("#why");
      await shows("#picture-name", "move 1");
      await click("#check");
      await shows("#check-status", "15 of 15");

      await send("/refresh", {});
      await shows("#keeping", "q1.lisp");
    } finally {
      await send("", undefined, "DELETE").catch(() => {});
      process.kill(-child.pid!);
    }
  });
}

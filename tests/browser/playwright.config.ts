import { defineConfig } from "@playwright/test";

// CHROMIUM names the system's browser. Without it, Playwright uses the one that it has downloaded.
export default defineConfig({
  outputDir: "../../target/browser-tests",
  timeout: 120_000,
  workers: 1,
  reporter: "list",
  use: { actionTimeout: 20_000, launchOptions: { executablePath: process.env.CHROMIUM } },
});

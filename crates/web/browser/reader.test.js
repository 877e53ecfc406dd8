import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { PHONE, press, sees } from "./rig.js";
import { scenario } from "./scenario.js";

const hub = createServer().listen(0, "127.0.0.1");
await once(hub, "listening");
after(() => hub.close().closeAllConnections());

scenario("set-up offers the text reader, and shows how its download goes", PHONE, async (rig) => {
  const { page } = rig;
  const { port } = /** @type {import("node:net").AddressInfo} */ (hub.address());
  await rig.api("/api/settings", { reader: { hub_url: `http://127.0.0.1:${port}` } });
  await rig.ready("#setup/done");
  assert.match(rig.command("doctor"), /! Text reader: .*`tapline reader`/);

  const asked = once(hub, "request");
  await press(page, "Get it (31 MB)");
  const [, response] = await asked;
  await sees(page, "Downloading: 0%");
  // A quarter of the two files together.
  response.write(Buffer.alloc(7_791_000));
  await sees(page, "Downloading: 25%");
  assert.match(rig.command("doctor"), /! Text reader: .*25%/);

  await rig.open("#settings/reader");
  await sees(page, "Downloading: 25%");
  response.end();
  await page.getByRole("alert").getByText("wrong checksum").waitFor();
  await sees(page, "Get it (31 MB)");

  for (const name of ["PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"])
    writeFileSync(join(dirname(rig.configFile), "reader", name), "");
  await rig.open("#setup/done");
  await sees(page, "Ready");
  assert.match(rig.command("doctor"), /✓ Text reader/);
});

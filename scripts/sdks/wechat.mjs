// An echo bot on WeChat's own client, unpacked in the folder given as the argument, and pointed
// at the fake whose settings are in VENDOR.
import { mkdirSync, writeFileSync } from "node:fs";
import process from "node:process";

const client = process.argv[2];
/** @type {{token: string, api_url: string, cdn_url: string}} */
const vendor = JSON.parse(process.env.VENDOR ?? "");

// The client is a plug-in; this is all that it needs of its host.
const host = `${client}/node_modules/openclaw`;
mkdirSync(host, { recursive: true });
writeFileSync(`${host}/package.json`, JSON.stringify({ type: "module", exports: { "./*": "./host.js" } }));
writeFileSync(
  `${host}/host.js`,
  `export const normalizeAccountId = (id) => id;
   export const resolvePreferredOpenClawTmpDir = () => process.env.HOME;
   export const withFileLock = (path, options, work) => work();`,
);

const { getConfig, getUpdates, sendTyping } = await import(`${client}/dist/src/api/api.js`);
const { sendImageMessageWeixin, sendMessageWeixin } = await import(`${client}/dist/src/messaging/send.js`);
const { uploadFileToWeixin } = await import(`${client}/dist/src/cdn/upload.js`);

const login = { baseUrl: vendor.api_url, token: vendor.token };
for (let cursor = ""; ; ) {
  const polled = await getUpdates({ ...login, get_updates_buf: cursor });
  cursor = polled.get_updates_buf ?? cursor;
  for (const message of polled.msgs ?? []) {
    const to = message.from_user_id;
    const opts = { ...login, contextToken: message.context_token };
    const { typing_ticket } = await getConfig({ ...opts, ilinkUserId: to });
    await sendTyping({ ...login, body: { ilink_user_id: to, typing_ticket, status: 1 } });
    await sendMessageWeixin({ to, text: `echo: ${message.item_list[0].text_item.text}`, opts });
    const picture = { filePath: process.env.PICTURE, toUserId: to, opts, cdnBaseUrl: vendor.cdn_url };
    await sendImageMessageWeixin({ to, text: "", uploaded: await uploadFileToWeixin(picture), opts });
  }
}

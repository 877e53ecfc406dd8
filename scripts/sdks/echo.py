"""An echo bot on each vendor's own SDK, pointed at the fake whose settings are in VENDOR."""

# mypy: disable-error-code="import-not-found, import-untyped, misc, untyped-decorator"
import asyncio
import json
import os
import sys
from typing import Any

VENDOR: dict[str, str] = json.loads(os.environ["VENDOR"])
API = VENDOR["api_url"]
PICTURE = os.environ["PICTURE"]


def telegram() -> None:
    from telegram.ext import Application, MessageHandler, filters

    async def echo(update: Any, _: Any) -> None:
        await update.message.reply_chat_action("typing")
        await update.message.reply_text(f"echo: {update.message.text}")
        await update.message.reply_photo(PICTURE)

    bot = Application.builder().token(VENDOR["token"]).base_url(f"{API}/bot").build()
    bot.add_handler(MessageHandler(filters.TEXT, echo))
    bot.run_polling()


def discord() -> None:
    import discord
    import yarl

    discord.http.Route.BASE = API
    gateway = API.replace("http", "ws", 1).replace("/api/v10", "/gateway")
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway)
    client = discord.Client(intents=discord.Intents(dm_messages=True, guilds=True))

    @client.event
    async def on_message(message: Any) -> None:
        if not message.author.bot:
            await message.channel.typing()
            await message.channel.send(f"echo: {message.content}")
            await message.channel.send(file=discord.File(PICTURE))

    client.run(VENDOR["token"], log_level=30)


def feishu() -> None:
    import lark_oapi as lark
    from lark_oapi.api.im import v1 as im

    app_id, secret = VENDOR["app_id"], VENDOR["app_secret"]
    client = lark.Client.builder().app_id(app_id).app_secret(secret).domain(API).build()

    def send(to: str, kind: str, content: dict[str, str]) -> None:
        body = im.CreateMessageRequestBody.builder().receive_id(to).msg_type(kind)
        request = im.CreateMessageRequest.builder().receive_id_type("open_id")
        client.im.v1.message.create(request.request_body(body.content(json.dumps(content)).build()).build())

    def echo(pushed: Any) -> None:
        sender = pushed.event.sender.sender_id.open_id
        # Read again by its id, as a quoted message is.
        found = client.im.v1.message.get(
            im.GetMessageRequest.builder().message_id(pushed.event.message.message_id).build()
        )
        assert found.data.items[0].body.content == pushed.event.message.content
        send(sender, "text", {"text": "echo: " + json.loads(pushed.event.message.content)["text"]})
        with open(PICTURE, "rb") as picture:
            body = im.CreateImageRequestBody.builder().image_type("message").image(picture).build()
            stored = client.im.v1.image.create(im.CreateImageRequest.builder().request_body(body).build())
        send(sender, "image", {"image_key": stored.data.image_key})

    events = lark.EventDispatcherHandler.builder("", "").register_p2_im_message_receive_v1(echo).build()
    lark.ws.Client(app_id, secret, lark.LogLevel.ERROR, events, domain=API, auto_reconnect=False).start()


def dingtalk() -> None:
    os.environ["DINGTALK_OPENAPI_ENDPOINT"] = API
    import dingtalk_stream as ding

    class Echo(ding.ChatbotHandler):
        async def process(self, callback: Any) -> tuple[int, str]:
            message = ding.ChatbotMessage.from_dict(callback.data)
            self.reply_markdown("echo", f"echo: {message.text.content.strip()}", message)
            return ding.AckMessage.STATUS_OK, "OK"

    class Client(ding.DingTalkStreamClient):
        def get_host_ip(self) -> str:
            """The SDK would find it by aiming a socket at a public address."""
            return "127.0.0.1"

    client = Client(ding.Credential(VENDOR["client_id"], VENDOR["client_secret"]))
    client.register_callback_handler(ding.ChatbotMessage.TOPIC, Echo())
    client.start_forever()


def qq() -> None:
    os.environ.update(QQ_API_BASE=API, QQ_TOKEN_URL=f"{API}/app/getAppAccessToken")
    import httpx
    from qqbot_agent_sdk import MediaUploader, QQApiClient, QQWebSocket, WSCallbacks

    api, http = QQApiClient(VENDOR["app_id"], VENDOR["app_secret"]), httpx.AsyncClient()
    api.setup(http)

    async def echo(_: str, message: dict[str, Any]) -> None:
        user, anchor = message["author"]["user_openid"], message["id"]
        await api.send_text("c2c", user, f"echo: {message['content']}", reply_to=anchor)
        media = {"file_info": await MediaUploader(api, http).upload("c2c", user, PICTURE, 1)}
        body = {"msg_type": 7, "media": media, "msg_id": anchor, "msg_seq": api.next_msg_seq()}
        await api.request("POST", f"/v2/users/{user}/messages", body)

    async def run() -> None:
        unused = ["on_connected", "on_disconnected", "set_session", "set_heartbeat_interval", "fail_pending"]
        callbacks = WSCallbacks(
            on_message_event=echo,
            on_fatal_error=print,
            get_token=api.ensure_token_sync,
            clear_token=api.clear_token,
            get_session=lambda: (None, None),
            get_gateway_url=api.get_gateway_url_sync,
            **{name: lambda *_: None for name in unused},
        )
        QQWebSocket(callbacks).start(await api.get_gateway_url(), asyncio.get_running_loop())
        await asyncio.Event().wait()

    asyncio.run(run())


if __name__ == "__main__":
    {bot.__name__: bot for bot in (telegram, discord, feishu, dingtalk, qq)}[sys.argv[1]]()

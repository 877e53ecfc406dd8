//! Messages from those who are not obeyed. One may be a pairing code; nothing else of them is stored.

use crate::{
    command_syntax::ParsedCommand,
    origin::Origin,
    state::{Shared, on_disk_thread},
    text::plain,
};
use std::{sync::Arc, time::Duration};
use tapline_base::{Words, words};
use tapline_channels::{Incoming, Outgoing, Purpose};

const HINT_LIMIT: Duration = Duration::from_secs(60);

/// True if the message has made its sender an owner.
pub(super) async fn try_to_pair(shared: &Arc<Shared>, sender: &Origin, message: &Incoming) -> bool {
    let channel = &sender.address.channel;
    if message.chat.group {
        if shared.owners.obeys(&sender.private()) {
            let group = &message.chat.id;
            tracing::info!(
                "ignored an owner in group {group}; to allow it, add it to groups under [{channel}]"
            );
            shared.channels.note_unlisted_group(&sender.address);
        }
        return false;
    }
    let hint = match pairing_code(&message.text) {
        Some(code) => match pair(shared, channel, message, code).await {
            Ok(()) => return true,
            Err(hint) => hint,
        },
        None if shared.owners.ids_on(channel).is_empty() => words!(
            "This bot has no owner yet. Send /pair and the code that Tapline's console or terminal shows.",
            "这个机器人还没有主人。请发送 /pair 加上 Tapline 控制台或终端显示的配对码。"
        ),
        None => return false,
    };
    if shared.state.lock().pairing.take_hint(shared.services.clock.uptime()) {
        send_hint(shared, channel, message, &hint);
    }
    false
}

/// Links that open a chat with a bot send `/start CODE`.
fn pairing_code(said: &str) -> Option<&str> {
    let command = ParsedCommand::parse(said)?;
    let pairs = matches!(command.name.as_str(), "pair" | "start") && !command.argument.is_empty();
    pairs.then_some(command.argument)
}

/// The error is for the stranger to read.
async fn pair(shared: &Arc<Shared>, channel: &str, message: &Incoming, code: &str) -> Result<(), Words> {
    let sender = message.sender.clone();
    if !shared.state.lock().pairing.redeem(channel, &sender.id, code, shared.services.clock.uptime()) {
        return Err(words!(
            "That code is wrong, used or expired. Get a new one from the console, or with: tapline pair",
            "配对码有误、已用过或已过期。请在控制台获取新的配对码，或运行：tapline pair"
        ));
    }
    let shared = shared.clone();
    let channel = channel.to_owned();
    on_disk_thread(move || shared.add_owner(&channel, &sender.id, &sender.name)).await.map_err(|why| {
        tracing::warn!("{why}");
        words!("The pairing could not be saved. See Tapline's log.", "配对未能保存，请查看 Tapline 的日志。")
    })
}

/// One try, past the outbox.
fn send_hint(shared: &Shared, channel: &str, message: &Incoming, hint: &Words) {
    let Some(channel) = shared.channels.get(channel) else { return };
    let clock = shared.services.clock.clone();
    let parts = [plain(hint, shared.services.lang_or(message.sender.lang.unwrap_or_default()))];
    let chat = message.chat.clone();
    let anchor = message.anchor.clone();
    let key = format!("hint-{}", rand::random::<u32>());
    shared.services.spawn(async move {
        let piece = Outgoing {
            chat: &chat,
            parts: &parts,
            key: &key,
            anchor: &anchor,
            number: 1,
            purpose: Purpose::Remark,
            silent: false,
        };
        if let Ok(Err(why)) = clock.timeout(HINT_LIMIT, channel.send(piece)).await {
            tracing::debug!("no hint for a stranger: {why}");
        }
    });
}

pub(super) fn welcome() -> Words {
    words!(
        "Paired: you are now an owner of this phone. Tell me what to do, such as \"open Settings\", or send /help.",
        "配对成功，你已是这部手机的主人。直接告诉我要做什么，例如“打开设置”，或发送 /help。"
    )
}

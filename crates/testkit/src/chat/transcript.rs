use crate::server::Shared;

/// One message from the bot, as the person sees it now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sent {
    /// Its place among all the bot's messages, from 1.
    pub id: usize,
    pub chat: String,
    /// Without markup.
    pub text: String,
    pub markup: String,
    /// Its texts before each edit.
    pub earlier: Vec<String>,
    pub buttons: Vec<Button>,
    pub media: Option<Media>,
    /// The mentions and command links in it that the vendor's app would make live.
    pub live: Vec<String>,
    /// It arrived without a sound.
    pub silent: bool,
    pub thread: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub label: String,
    pub data: String,
    /// Its colour or mark, in the vendor's terms.
    pub style: String,
}

#[derive(Clone, PartialEq)]
pub enum Media {
    Photo(Vec<u8>),
    File(String, Vec<u8>),
    /// Vendors that make transcripts pass this one on.
    Voice(Vec<u8>, String),
}

impl Media {
    pub fn bytes(&self) -> &[u8] {
        let (Self::Photo(bytes) | Self::File(_, bytes) | Self::Voice(bytes, _)) = self;
        bytes
    }
}

impl std::fmt::Debug for Media {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<{} bytes>", self.bytes().len())
    }
}

impl Sent {
    pub(super) fn of(media: Media) -> Self {
        Self { media: Some(media), ..Self::default() }
    }

    pub fn is_photo(&self) -> bool {
        matches!(self.media, Some(Media::Photo(_)))
    }
}

/// All that the bot has sent. Waits fail after 60 s, and show what did arrive.
#[derive(Clone, Default)]
pub struct Transcript(Shared<Vec<Sent>>);

impl Transcript {
    pub fn sent(&self, chat: impl ToString) -> Vec<Sent> {
        let chat = chat.to_string();
        self.0.read(|all| all.iter().filter(|sent| sent.chat == chat).cloned().collect())
    }

    /// How often this chat has made a sound. An edit makes none.
    pub fn sounds(&self, chat: impl ToString) -> usize {
        self.sent(chat).iter().filter(|sent| !sent.silent).count()
    }

    /// The messages to any chat after the one with this id.
    pub fn after(&self, id: usize) -> Vec<Sent> {
        self.0.read(|all| all[id..].to_vec())
    }

    /// The first message to `chat` that holds `text`, now or before an edit.
    pub async fn wait_text(&self, chat: impl ToString, text: &str) -> Sent {
        self.wait_text_after(chat, 0, text).await
    }

    /// The same, among the messages after the one with this id.
    pub async fn wait_text_after(&self, chat: impl ToString, id: usize, text: &str) -> Sent {
        let holds = |sent: &Sent| sent.earlier.iter().chain([&sent.text]).any(|shown| shown.contains(text));
        self.wait_for(chat, text, |sent| sent.id > id && holds(sent)).await
    }

    /// The first message to `chat` that `matches`; `what` names it if none comes.
    pub async fn wait_for(&self, chat: impl ToString, what: &str, matches: impl Fn(&Sent) -> bool) -> Sent {
        let chat = chat.to_string();
        let found =
            self.0.soon(|all| all.iter().find(|sent| sent.chat == chat && matches(sent)).cloned()).await;
        found
            .unwrap_or_else(|| panic!("chat {chat} never got {what:?}; sent: {:#?}", self.0.read(Vec::clone)))
    }

    pub(super) fn add(&self, chat: &str, sent: Sent) -> usize {
        self.0.change(|all| {
            all.push(Sent { id: all.len() + 1, chat: chat.into(), ..sent });
            all.len()
        })
    }

    pub(super) fn get(&self, id: &str) -> Option<Sent> {
        self.0.read(|all| all.iter().find(|sent| sent.id.to_string() == id).cloned())
    }

    pub(super) fn edit(&self, id: usize, new: Sent) {
        self.0.change(|all| {
            let old = std::mem::take(&mut all[id - 1]);
            let changed = (old.text != new.text).then_some(old.text);
            let earlier = old.earlier.into_iter().chain(changed).collect();
            all[id - 1] = Sent { id, chat: old.chat, earlier, silent: old.silent, thread: old.thread, ..new };
        });
    }
}

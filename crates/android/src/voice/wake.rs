//! Waits for the wake phrase. Android lends no hotword detector, so this starts the on-device
//! recogniser again and again, and only while a task could be given at all.

use super::{AndroidAudio, assistant::show_error};
use crate::Op;
use serde_json::json;
use std::time::Duration;
use tapline_base::{Lang, Words, words};
use tapline_daemon::Daemon;
use tapline_net::Backoff;
use tapline_voice::{Audio, Until, Utterance, after_wake_phrase, nothing_heard};

const IN_BACKGROUND: Op = Op::new("background_microphone", "main");
const RESTART_PAUSE: Duration = Duration::from_millis(200);
/// Nothing announces the end of a call.
const CALL_CHECK: Duration = Duration::from_secs(10);

pub(super) struct Listener<'a> {
    audio: &'a AndroidAudio,
    daemon: &'a Daemon,
    switched_on: bool,
    error_shown: bool,
    backoff: Backoff,
}

impl<'a> Listener<'a> {
    pub fn new(audio: &'a AndroidAudio, daemon: &'a Daemon) -> Self {
        let backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(300));
        Self { audio, daemon, switched_on: false, error_shown: false, backoff }
    }

    /// What followed the phrase in the same breath, which may be nothing.
    pub async fn next(&mut self) -> String {
        let audio = self.audio;
        let daemon = self.daemon;
        loop {
            let mut reloads = daemon.reloads();
            let mut facts = audio.facts.changes();
            let mut users = audio.users.subscribe();
            let mut tasks = daemon.gateway().subscribe();
            let on = daemon.settings().voice.wake && audio.abilities().await.on_device;
            if std::mem::replace(&mut self.switched_on, on) != on {
                audio.bridge.tell(IN_BACKGROUND, json!({"on": on}));
            }
            // A task can make the phone speak, and so can its answer.
            let free = on && *users.borrow_and_update() == 0 && daemon.gateway().activity().running.is_none();
            tokio::select! {
                biased;
                Ok(()) = reloads.changed() => {}
                Ok(()) = facts.changed(), if on => {}
                Ok(()) = users.changed(), if on => {}
                _ = tasks.recv(), if on => {}
                rest = self.listen(), if free => return rest,
                else => std::future::pending().await,
            }
        }
    }

    async fn listen(&mut self) -> String {
        let clock = self.daemon.clock();
        loop {
            let pause = match self.audio.facts.now().await {
                Ok(facts) if !facts.is_open() => std::future::pending().await,
                Ok(facts) if !facts.in_call => {
                    let lang = Lang::of_locale(&facts.locale);
                    match self.recognise_on_device(lang).await {
                        Ok(text) => {
                            self.backoff.reset();
                            if let Some(rest) =
                                after_wake_phrase(&text, &self.daemon.settings().voice.wake_phrase)
                            {
                                return rest.to_owned();
                            }
                            RESTART_PAUSE
                        }
                        Err(why) => {
                            if !std::mem::replace(&mut self.error_shown, true) {
                                let deaf =
                                    words!("The wake phrase cannot be heard.", "语音唤醒暂时无法使用。");
                                show_error(self.daemon, &deaf.then(&why), lang);
                            }
                            self.backoff.next_wait()
                        }
                    }
                }
                _ => CALL_CHECK,
            };
            clock.sleep(pause).await;
        }
    }

    /// Never with another recogniser, which might send all that is said in the room to a server.
    async fn recognise_on_device(&self, lang: Lang) -> Result<String, Words> {
        let microphone = self.audio.hear(&["on_device"], lang, None).await?;
        match microphone.listen(self.daemon.clock(), Until::Silence, std::future::pending(), &drop).await {
            Ok(Utterance::Text(text)) => Ok(text),
            Err(why) if why != nothing_heard() => Err(why),
            _ => Ok(String::new()),
        }
    }
}

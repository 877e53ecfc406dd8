//! `/api/listen`: one utterance, for a task or for the car. In the app the phone listens and
//! speaks; any other page sends its own samples, and is told what to say.

use crate::Daemon;
use serde::Deserialize;
use serde_json::{Value, json};
use tapline_base::{Lang, Words};
use tapline_car::{Direction, SPOKEN_MOVE};
use tapline_voice::{Microphone, MicrophoneEvent, Progress, Until};
use tapline_web::{
    Console,
    axum::{
        Extension,
        extract::{Query, Request, State},
        http::header::USER_AGENT,
        response::Response,
    },
    http::{ApiError, PageSocket, Peer, SocketMessage},
};
use tokio::sync::{mpsc, oneshot};

/// `ConsoleActivity` ends its WebView's user agent with this.
const APP: &[u8] = b" TaplineApp";
const SOUNDS_WAITING: usize = 16;

#[derive(Deserialize)]
pub(super) struct ListenParams {
    to: Purpose,
    lang: Lang,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Purpose {
    Chat,
    Car,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Input {
    Release,
}

struct Utterance {
    daemon: Daemon,
    console: Console,
    lang: Lang,
    in_app: bool,
    to_page: mpsc::Sender<Value>,
}

pub(super) async fn open(
    State(console): State<Console>,
    Extension(daemon): Extension<Daemon>,
    Extension(peer): Extension<Peer>,
    Query(ListenParams { to, lang }): Query<ListenParams>,
    request: Request,
) -> Result<Response, ApiError> {
    let in_app = peer.remote.ip().is_loopback()
        && request.headers().get(USER_AGENT).is_some_and(|agent| agent.as_bytes().ends_with(APP));
    console.clone().upgrade(request, async move |PageSocket { from_page, to_page }| {
        let utterance = Utterance { daemon, console, lang, in_app, to_page };
        let done = match to {
            Purpose::Chat => utterance.give_task(from_page).await,
            Purpose::Car => utterance.drive(from_page).await,
        };
        if let Err(why) = done {
            utterance.tell(json!({"kind": "failed", "text": why.get(lang)})).await;
        }
    })
}

type Inputs = mpsc::Receiver<SocketMessage<Input>>;

impl Utterance {
    async fn give_task(&self, inputs: Inputs) -> Result<(), Words> {
        let Some(text) = self.hear(inputs, Until::Silence).await? else { return Ok(()) };
        let origin = |text: &str| self.console.record_order(text, self.lang);
        let answer = self.daemon.submit_spoken(text.clone(), self.lang, origin).await?;
        self.tell(json!({"kind": "heard", "text": text})).await;
        self.say(&answer.await).await;
        Ok(())
    }

    async fn drive(&self, inputs: Inputs) -> Result<(), Words> {
        let car = self.daemon.car()?;
        let stops = car.stops_so_far();
        let Some(text) = self.hear(inputs, Until::Release).await? else { return Ok(()) };
        let found = car.phrases().find(&text);
        // Recognition takes seconds, and a stop in that time is newer than what was said.
        let direction =
            found.direction.map(|said| if car.stops_so_far() == stops { said } else { Direction::Stop });
        let trip = direction.clone().map(|direction| car.drive(direction, SPOKEN_MOVE));
        let verdict = direction.clone().map_or_else(|why| why, Direction::words);
        let verdict = verdict.get(self.lang);
        let heard = json!({"kind": "heard", "text": text, "verdict": verdict, "direction": direction.ok(), "scores": found.scores});
        self.tell(heard).await;
        let driven = async {
            match trip {
                Ok(trip) => trip.await,
                Err(_) => Ok(()),
            }
        };
        tokio::join!(driven, self.say(verdict)).0
    }

    /// `None` if the page has gone before the words were known.
    async fn hear(&self, mut inputs: Inputs, until: Until) -> Result<Option<String>, Words> {
        let (hear, sounds) = mpsc::channel(SOUNDS_WAITING);
        let microphone = if self.in_app {
            self.daemon.open_microphone(self.lang).await?
        } else {
            self.daemon.speech()?;
            Microphone { sounds, finish: Box::new(|| ()) }
        };
        self.tell(json!({"kind": "open", "record": !self.in_app})).await;
        let (release, released) = oneshot::channel::<()>();
        let page = async {
            while let Some(SocketMessage::Bytes(samples)) = inputs.recv().await {
                if !self.in_app {
                    hear.send(MicrophoneEvent::Samples(samples)).await.ok();
                }
            }
            drop((hear, release));
            while inputs.recv().await.is_some() {}
        };
        let words = async {
            let show = |progress: Progress| drop(self.to_page.try_send(json!(progress)));
            let heard =
                microphone.listen(self.daemon.clock(), until, async { drop(released.await) }, &show).await?;
            self.daemon.transcript_of(heard).await
        };
        tokio::select! {
            biased;
            () = page => Ok(None),
            words = words => words.map(Some),
        }
    }

    async fn say(&self, text: &str) {
        if self.in_app {
            self.daemon.speak(text, self.lang).await;
        } else if self.daemon.may_speak(text) {
            self.tell(json!({"kind": "say", "text": text, "lang": Lang::of_text(text).unwrap_or(self.lang)}))
                .await;
        }
    }

    async fn tell(&self, news: Value) {
        self.to_page.send(news).await.ok();
    }
}

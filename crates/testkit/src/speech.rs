//! A Whisper-compatible transcription service.

use crate::server::{Call, Server, Shared, reply};
use serde_json::json;

const FORMATS: [&str; 10] = ["flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "oga", "ogg", "wav", "webm"];

pub struct FakeSpeech {
    server: Server,
    heard: Shared<(String, Vec<Vec<u8>>)>,
}

impl FakeSpeech {
    pub const KEY: &str = "sk-speech-0123456789";

    /// It hears these words in every recording.
    pub async fn hearing(words: &str) -> Self {
        let heard = Shared::<(String, Vec<Vec<u8>>)>::default();
        let served = heard.clone();
        let server = Server::start(move |call: Call| {
            let failure = |status, message| reply(status, json!({"error": {"message": message}}));
            std::future::ready(match call.file.clone() {
                _ if call.route() != ["POST", "v1", "audio", "transcriptions"] => {
                    failure(404, "Unknown path")
                }
                _ if call.header("authorization") != format!("Bearer {}", Self::KEY) => {
                    failure(401, "Incorrect API key")
                }
                _ if !call.body["model"].is_string() => failure(400, "you must provide a model parameter"),
                Some((name, audio))
                    if FORMATS.iter().any(|ending| name.ends_with(ending)) && !audio.is_empty() =>
                {
                    served.change(|(words, recordings)| {
                        recordings.push(audio);
                        reply(200, json!({"text": words}))
                    })
                }
                _ => failure(400, "Invalid file format."),
            })
        });
        let fake = Self { server: server.await, heard };
        fake.hear(words);
        fake
    }

    pub fn hear(&self, words: &str) {
        self.heard.change(|heard| heard.0 = words.into());
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Its section of `channels.toml`.
    pub fn config(&self) -> String {
        format!("[speech]\nbase_url = \"{}/v1\"\napi_key = \"{}\"\n", self.url(), Self::KEY)
    }

    pub fn recordings(&self) -> Vec<Vec<u8>> {
        self.heard.read(|heard| heard.1.clone())
    }
}

/// Noise at 16 kHz in little-endian samples, in stretches of milliseconds and amplitude. To a
/// detector that goes by loudness, a loud stretch is a word.
pub fn sound(stretches: &[(usize, f32)]) -> Vec<u8> {
    let amplitudes = stretches.iter().flat_map(|(ms, amplitude)| std::iter::repeat_n(amplitude, ms * 16));
    let mut seed = 1_u32;
    let sample = |amplitude| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((seed as i32 as f32 / i32::MAX as f32 * amplitude) as i16).to_le_bytes()
    };
    amplitudes.flat_map(sample).collect()
}

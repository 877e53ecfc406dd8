//! Splits the body of a reply into JSON documents. Its content says whether it is a stream of
//! server-sent events, since servers ignore what was asked for and mislabel what they send.

use crate::error::RequestError;
use sse_core::{SseDecoder, SseEvent};
use std::num::NonZeroUsize;

/// For one event, or a reply that is not streamed.
const DOCUMENT_LIMIT: NonZeroUsize = NonZeroUsize::new(2 << 20).expect("not zero");

pub struct Documents {
    decoder: SseDecoder,
    /// The bytes since the last event: all of the body, if it is not a stream.
    pending: Vec<u8>,
    is_stream: bool,
}

/// What a body held after its last complete event.
pub enum Rest {
    Events(Vec<String>),
    NotAStream(Vec<u8>),
}

impl Documents {
    pub fn new() -> Self {
        Self { decoder: SseDecoder::with_limit(DOCUMENT_LIMIT), pending: Vec::new(), is_stream: false }
    }

    /// The documents that `chunk` completes.
    pub fn feed(&mut self, mut chunk: &[u8]) -> Result<Vec<String>, RequestError> {
        let mut documents = Vec::new();
        loop {
            let before = chunk;
            let event = self.decoder.next(&mut chunk).transpose().map_err(|_| RequestError::TooLong)?;
            self.pending.extend_from_slice(&before[..before.len() - chunk.len()]);
            if self.pending.len() > DOCUMENT_LIMIT.get() {
                return Err(RequestError::TooLong);
            }
            match event {
                Some(SseEvent::Message(message)) => {
                    documents.extend(self.error_field());
                    self.pending.clear();
                    self.is_stream = true;
                    if !matches!(&*message.event, "ping" | "heartbeat" | "keepalive" | "keep-alive") {
                        documents.extend(split_event(&message.data));
                    }
                }
                Some(SseEvent::Retry(_)) => {}
                None => return Ok(documents),
            }
        }
    }

    pub fn finish(mut self) -> Result<Rest, RequestError> {
        // The last event may lack its blank line.
        let mut documents = self.feed(b"\n\n")?;
        documents.extend(self.error_field());
        let start = self.pending.trim_ascii_start();
        if self.is_stream || !documents.is_empty() || start.starts_with(b":") || start.starts_with(b"event:")
        {
            return Ok(Rest::Events(documents));
        }
        Ok(Rest::NotAStream(self.pending))
    }

    /// llama.cpp has sent failures in a field of their own, which the standard says to ignore.
    fn error_field(&self) -> Option<String> {
        let error =
            self.pending.split(|byte| *byte == b'\n').find_map(|line| line.strip_prefix(b"error:"))?;
        Some(String::from_utf8_lossy(error).into())
    }
}

/// Some servers leave out the blank line between events, which makes them lines of one.
fn split_event(data: &str) -> Vec<String> {
    let is_document =
        |text: &str| text == "[DONE]" || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    let lines = data.lines().map(str::trim).filter(|line| !line.is_empty());
    if !data.contains('\n') || lines.clone().all(is_document) {
        return lines.map(String::from).collect();
    }
    vec![data.into()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn chunk_ends_make_no_difference(
            sent in prop::collection::vec("[a-z的😀:{}]{1,12}", 0..6),
            start in "\u{feff}?",
            end in "\n|\r\n|\r",
            size in 1..20_usize,
        ) {
            let events = sent.iter().map(|data| format!("data: {data}{end}: hi{end}event: x{end}{end}"));
            let stream = start + &String::from_iter(events);
            let mut documents = Documents::new();
            let chunks = stream.as_bytes().chunks(size);
            prop_assert_eq!(Vec::from_iter(chunks.flat_map(|chunk| documents.feed(chunk).unwrap())), sent);
        }
    }
}

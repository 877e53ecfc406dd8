//! The long connection's protobuf frames.

use prost::Message;
use std::collections::VecDeque;

pub const CONTROL: i32 = 0;
const MAX_FRAGMENTS: usize = 64;
/// Fragments that wait for the rest of their message; the oldest make way.
const MAX_WAITING: usize = 128;
const MAX_BYTES: usize = 4 << 20;

/// The first four are written even when zero: the server reads proto2.
#[derive(Clone, PartialEq, Message)]
pub struct Frame {
    #[prost(uint64, required, tag = 1)]
    seq_id: u64,
    #[prost(uint64, required, tag = 2)]
    log_id: u64,
    #[prost(int32, required, tag = 3)]
    service: i32,
    #[prost(int32, required, tag = 4)]
    pub method: i32,
    #[prost(message, repeated, tag = 5)]
    headers: Vec<Header>,
    #[prost(string, optional, tag = 6)]
    payload_encoding: Option<String>,
    #[prost(string, optional, tag = 7)]
    payload_type: Option<String>,
    #[prost(bytes = "vec", optional, tag = 8)]
    pub payload: Option<Vec<u8>>,
    #[prost(string, optional, tag = 9)]
    log_id_new: Option<String>,
}

#[derive(Clone, PartialEq, Message)]
struct Header {
    #[prost(string, required, tag = 1)]
    key: String,
    #[prost(string, required, tag = 2)]
    value: String,
}

impl Frame {
    pub fn ping(service: i32) -> Vec<u8> {
        let headers = vec![Header { key: "type".into(), value: "ping".into() }];
        Self { service, headers, ..Self::default() }.encode_to_vec()
    }

    pub fn ack(mut self, payload: &serde_json::Value, took_ms: u128) -> Vec<u8> {
        self.headers.push(Header { key: "biz_rt".into(), value: took_ms.to_string() });
        self.payload = Some(payload.to_string().into());
        self.encode_to_vec()
    }

    fn header(&self, key: &str) -> &str {
        self.headers.iter().find(|header| header.key == key).map_or("", |header| &header.value)
    }

    fn number(&self, key: &str) -> usize {
        self.header(key).parse().unwrap_or(0)
    }
}

#[derive(Default)]
pub struct Fragments(VecDeque<Frame>);

impl Fragments {
    /// The whole payload, once this frame completes it. Bytes are joined first: a cut may split a letter.
    pub fn add(&mut self, frame: &Frame) -> Option<Vec<u8>> {
        let id = frame.header("message_id");
        let count = frame.number("sum");
        if count <= 1 {
            return Some(frame.payload().to_vec());
        }
        while self.0.len() == MAX_WAITING || self.0.iter().map(Frame::encoded_len).sum::<usize>() > MAX_BYTES
        {
            self.0.pop_front();
        }
        self.0.extend((count <= MAX_FRAGMENTS).then(|| frame.clone()));
        let nth =
            |seq| self.0.iter().rfind(|part| part.header("message_id") == id && part.number("seq") == seq);
        let whole = (0..count).map(|seq| nth(seq).map(Frame::payload)).collect::<Option<Vec<_>>>()?.concat();
        self.0.retain(|part| part.header("message_id") != id);
        Some(whole)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_ping_is_byte_for_byte_the_vendors() {
        assert_eq!(hex::encode(super::Frame::ping(7)), "08001000180720002a0c0a0474797065120470696e67");
    }
}

//! Server-sent events. Lines are split as bytes, since a chunk may end inside a character.

#[derive(Default)]
pub struct Events {
    line: Vec<u8>,
    data: Vec<u8>,
}

impl Events {
    /// The data of each event that `chunk` completes.
    pub fn feed(&mut self, chunk: &[u8]) -> Vec<Vec<u8>> {
        let mut complete = Vec::new();
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            if !piece.ends_with(b"\n") {
                break;
            }
            let line = self.line.trim_ascii_end();
            // llama.cpp has sent failures in a field of their own.
            if let Some(data) = line.strip_prefix(b"data:").or_else(|| line.strip_prefix(b"error:")) {
                self.data.extend_from_slice(data.trim_ascii_start());
            } else if line.is_empty() && !self.data.is_empty() {
                complete.push(std::mem::take(&mut self.data));
            }
            self.line.clear();
        }
        complete
    }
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
            end in "\n|\r\n",
            size in 1..20_usize,
        ) {
            let stream = String::from_iter(sent.iter().map(|d| format!(": hi{end}event: x{end}data: {d}{end}{end}")));
            let mut events = Events::default();
            let got = Vec::from_iter(stream.as_bytes().chunks(size).flat_map(|chunk| events.feed(chunk)));
            prop_assert_eq!(got, Vec::from_iter(sent.into_iter().map(String::into_bytes)));
        }
    }
}

//! The two model files, and where they are published.

/// One file of PaddleOCR's PP-OCRv6 "small" pair, as RapidOCR publishes it under Apache-2.0.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    pub name: &'static str,
    /// Its folder on the hub.
    pub folder: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

pub const DETECTION: Weights = Weights {
    name: "PP-OCRv6_det_small.onnx",
    folder: "det",
    bytes: 9_929_594,
    sha256: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
};

pub const RECOGNITION: Weights = Weights {
    name: "PP-OCRv6_rec_small.onnx",
    folder: "rec",
    bytes: 21_234_383,
    sha256: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
};

pub const WEIGHTS: [Weights; 2] = [DETECTION, RECOGNITION];

impl Weights {
    /// A download gets its name only once its checksum is right, so this need not read the file.
    pub fn is_in(&self, folder: &std::path::Path) -> bool {
        folder.join(self.name).is_file()
    }
}

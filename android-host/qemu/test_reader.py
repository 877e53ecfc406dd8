"""The text reader, on arm64's vector instructions. READER_WEIGHTS names the folder of its weights."""

import gzip
import os
from pathlib import Path

from rig import Case

# One byte a pixel: a title, and 打开夜灯 in the middle.
PICTURE = Path(__file__).with_name("no-tree.grey.gz")
WIDTH, HEIGHT = 540, 1200


class Reader(Case):
    def test_a_text_is_read_and_tapped_on_a_screen_with_no_tree(self) -> None:
        with (self.folder / "data/channels.toml").open("a") as config:
            config.write(f'[reader]\nfolder = "{os.environ["READER_WEIGHTS"]}"\n')
        grey = gzip.decompress(PICTURE.read_bytes())
        self.phone.picture = (WIDTH, HEIGHT, b"".join(bytes([shade, shade, shade, 255]) for shade in grey))
        self.launch().start()
        self.servers.owner_says('#expect "Night light"\n#tap "打开夜灯"')
        self.until_owner_reads("ran to its end")
        [(x, y)] = self.phone.taps
        self.assertAlmostEqual(x, 540, delta=40)
        self.assertAlmostEqual(y, 1200, delta=40)

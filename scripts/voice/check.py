"""Sends synthetic speech with noise to a real daemon, as the car page would.

The daemon detects the speech, has a Whisper model on loopback transcribe it, and drives a
stand-in car. Any wrong move fails the check, and so do too few right ones in English.
"""

import argparse
import email
import io
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import wave
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperVoice
from transformers import logging, pipeline
from websockets.sync.client import connect

Sound: TypeAlias = NDArray[np.float64]

RATE = 16_000
TOKEN = "for-the-voice-check"
# Enough to show that the chain works. The rate itself is mostly the model's.
LEAST_SHARE = 0.5
# What is said, and the first order that the car must get.
PHRASES = {
    "en": {
        "Go forward.": "forw",
        "Straight ahead, please.": "forw",
        "Go back.": "back",
        "Reverse.": "back",
        "Turn left.": "left",
        "Turn right.": "right",
        "Stop!": "stop",
        "Stop the car.": "stop",
        "Don't turn left.": None,
        "Do not go forward.": None,
        "I left my keys.": None,
        "That's right.": None,
    },
    "zh": {
        "前进": "forw",
        "向前走": "forw",
        "后退": "back",
        "向左转": "left",
        "向右转": "right",
        "停止": "stop",
        "不要前进": None,
        "别后退": None,
    },
}
# Voice, speech over noise in decibels, and seconds before the first word.
TAKES = {"en": [("john", 20, 0.0), ("ljspeech", 10, 0.8), ("john", 10, 0.2)], "zh": [("cmn", 20, 0.2)]}


def read_wav(data: bytes) -> Sound:
    with wave.open(io.BytesIO(data)) as file:
        rate, frames = file.getframerate(), file.readframes(file.getnframes())
    samples = np.frombuffer(frames, "<i2") / 32768
    length = len(samples) * RATE // rate
    return np.fft.irfft(np.fft.rfft(samples), length) * RATE / rate


class Voices:
    def __init__(self) -> None:
        self.loaded: dict[str, PiperVoice] = {}

    def say(self, voice: str, text: str) -> Sound:
        if voice == "cmn":
            speak = ["espeak-ng", "-v", "cmn-latn-pinyin", "-s", "140", "--stdout", text]
            return read_wav(subprocess.check_output(speak))
        if voice not in self.loaded:
            name = f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"
            hf_hub_download("rhasspy/piper-voices", f"{name}.json")
            self.loaded[voice] = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", name))
        data = io.BytesIO()
        with wave.open(data, "wb") as file:
            self.loaded[voice].synthesize_wav(text, file)
        return read_wav(data.getvalue())


def in_noise(speech: Sound, decibels: int, lead: float, random: np.random.Generator) -> bytes:
    speech = speech * 0.05 / speech.std()
    clip = np.concatenate([np.zeros(int(lead * RATE)), speech, np.zeros(RATE // 2)])
    clip += random.normal(0, 0.05 / 10 ** (decibels / 20), len(clip))
    return bytes((clip.clip(-1, 1) * 32767).astype("<i2").tobytes())


def serve(whisper: Any, orders: list[str]) -> str:
    """Starts the speech service and the car, on one port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            orders.append(self.path.removeprefix("/control/").split("_")[0])
            self.answer({})

        def do_POST(self) -> None:
            head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
            form = email.message_from_bytes(head + self.rfile.read(int(self.headers["Content-Length"])))
            fields: dict[Any, Any] = {
                part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
                for part in form.walk()
            }
            options = {"language": fields["language"].decode(), "max_new_tokens": 24, "num_beams": 1}
            self.answer(whisper(read_wav(fields["file"]).astype("f4"), generate_kwargs=options))

        def answer(self, body: object) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def push_to_talk(console: str, clip: bytes) -> str:
    """Returns what was heard, once the car stands."""
    url = f"ws{console}/api/listen?to=car&lang=en"
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    with connect(url, additional_headers=bearer, proxy=None, ping_interval=None) as page:
        for start in range(0, len(clip), 3200):
            page.send(clip[start : start + 3200])
        page.send('"release"')
        texts = [news["text"] for news in map(json.loads, page) if "text" in news]
    return str(texts[0])


def check(binary: Path, language: str, whisper: Any) -> Counter[str]:
    orders: list[str] = []
    fakes, voices, random = serve(whisper, orders), Voices(), np.random.default_rng(1)
    settings = {
        "TAPLINE_CAR__URL": fakes,
        "TAPLINE_SPEECH__BASE_URL": fakes,
        "TAPLINE_SPEECH__LANGUAGE": language,
        "TAPLINE_CONSOLE__PORT": "0",
        "TAPLINE_CONSOLE__TOKEN": TOKEN,
        "TAPLINE_LOG": "error",
    }
    tally: Counter[str] = Counter()
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [binary],
            cwd=home,
            env={"HOME": home, **settings},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        ) as daemon,
    ):
        try:
            link = next(line for line in daemon.stdout or [] if "/signin" in line)
            console = link.split("http")[1].split("/signin")[0]
            for voice, decibels, lead in TAKES[language]:
                for text, wanted in PHRASES[language].items():
                    orders.clear()
                    heard = push_to_talk(console, in_noise(voices.say(voice, text), decibels, lead, random))
                    got = next(iter(orders), None)
                    if got not in (wanted, None, "stop"):
                        verdict = "wrong move"
                    elif wanted:
                        verdict = "obeyed" if got == wanted else "missed"
                    else:
                        verdict = "rightly still"
                    tally[verdict] += 1
                    print(f"{verdict:14}{voice} at {decibels} dB: {text} → {heard}", flush=True)
        finally:
            daemon.terminate()
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--languages", nargs="+", choices=PHRASES, default=list(PHRASES))
    args = parser.parse_args()
    if "zh" in args.languages and not shutil.which("espeak-ng"):
        sys.exit("Install espeak-ng for the Chinese voice, or pass --languages en.")
    logging.set_verbosity_error()
    whisper = pipeline("automatic-speech-recognition", model=args.model)
    tallies = {language: check(args.binary.resolve(), language, whisper) for language in args.languages}
    for language, tally in tallies.items():
        print(language, dict(tally))
    if any(tally["wrong move"] for tally in tallies.values()):
        sys.exit("The car made a wrong move.")
    english = tallies.get("en", Counter())
    if english["obeyed"] < LEAST_SHARE * (english["obeyed"] + english["missed"]):
        sys.exit(f"Fewer than {LEAST_SHARE:.0%} of the English orders were obeyed.")


if __name__ == "__main__":
    main()

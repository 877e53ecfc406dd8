// Runs on the audio thread: hands the microphone's sound over as 16-bit samples.

const { AudioWorkletProcessor, registerProcessor } = /** @type {any} */ (globalThis);
const PIECE = 1024;

class Recorder extends AudioWorkletProcessor {
  piece = new Int16Array(PIECE);
  filled = 0;

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const sample of inputs[0][0] ?? []) {
      this.piece[this.filled] = Math.max(-1, Math.min(1, sample)) * 32767;
      this.filled = (this.filled + 1) % PIECE;
      if (!this.filled) this.port.postMessage(this.piece);
    }
    return true;
  }
}

registerProcessor("recorder", Recorder);

export {};

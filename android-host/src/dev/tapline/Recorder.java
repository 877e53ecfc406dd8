package dev.tapline;

import android.media.AudioFormat;
import android.media.AudioRecord;
import android.media.MediaRecorder;
import android.speech.SpeechRecognizer;
import android.util.Base64;

import java.util.function.BiConsumer;

/** Samples for the core's detector, a tenth of a second at a time. */
final class Recorder implements Microphone.Session {
    private static final int RATE = 16000;
    private static final int BYTES_A_SECOND = 2 * RATE;

    private volatile boolean wanted = true;

    Recorder(BiConsumer<String, Object> report) {
        AudioRecord microphone =
                new AudioRecord(
                        MediaRecorder.AudioSource.VOICE_RECOGNITION,
                        RATE,
                        AudioFormat.CHANNEL_IN_MONO,
                        AudioFormat.ENCODING_PCM_16BIT,
                        BYTES_A_SECOND);
        new Thread(() -> record(microphone, report), "tapline-microphone").start();
    }

    @Override
    public void finish() {
        wanted = false;
    }

    @Override
    public void close() {
        wanted = false;
    }

    private void record(AudioRecord microphone, BiConsumer<String, Object> report) {
        byte[] piece = new byte[BYTES_A_SECOND / 10];
        try {
            microphone.startRecording();
            while (wanted) {
                int length = microphone.read(piece, 0, piece.length);
                if (length <= 0) {
                    throw new IllegalStateException("read gave " + length);
                }
                report.accept("samples", Base64.encodeToString(piece, 0, length, Base64.NO_WRAP));
            }
            report.accept("samples", "");
        } catch (IllegalStateException taken) {
            report.accept("error", SpeechRecognizer.ERROR_AUDIO);
        } finally {
            microphone.release();
        }
    }
}

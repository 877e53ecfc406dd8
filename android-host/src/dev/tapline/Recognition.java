package dev.tapline;

import android.content.Intent;
import android.os.Bundle;
import android.speech.RecognitionListener;
import android.speech.RecognizerIntent;
import android.speech.SpeechRecognizer;

import java.util.List;
import java.util.function.BiConsumer;

/** One utterance through one of Android's recognisers. */
final class Recognition implements Microphone.Session, RecognitionListener {
    private final SpeechRecognizer recogniser;
    private final BiConsumer<String, Object> report;

    Recognition(SpeechRecognizer recogniser, String locale, BiConsumer<String, Object> report) {
        this.recogniser = recogniser;
        this.report = report;
        recogniser.setRecognitionListener(this);
        recogniser.startListening(
                new Intent(RecognizerIntent.ACTION_RECOGNIZE_SPEECH)
                        .putExtra(
                                RecognizerIntent.EXTRA_LANGUAGE_MODEL,
                                RecognizerIntent.LANGUAGE_MODEL_FREE_FORM)
                        .putExtra(RecognizerIntent.EXTRA_LANGUAGE, locale)
                        .putExtra(RecognizerIntent.EXTRA_PARTIAL_RESULTS, true));
    }

    @Override
    public void finish() {
        recogniser.stopListening();
    }

    @Override
    public void close() {
        recogniser.destroy();
    }

    @Override
    public void onRmsChanged(float decibels) {
        if (Float.isFinite(decibels)) {
            report.accept("decibels", decibels);
        }
    }

    @Override
    public void onPartialResults(Bundle results) {
        report.accept("partial", best(results));
    }

    @Override
    public void onResults(Bundle results) {
        report.accept("said", best(results));
    }

    @Override
    public void onError(int code) {
        report.accept("error", code);
    }

    @Override
    public void onReadyForSpeech(Bundle details) {}

    @Override
    public void onBeginningOfSpeech() {}

    @Override
    public void onBufferReceived(byte[] sound) {}

    @Override
    public void onEndOfSpeech() {}

    @Override
    public void onEvent(int kind, Bundle details) {}

    private static String best(Bundle results) {
        List<String> guesses =
                results == null
                        ? null
                        : results.getStringArrayList(SpeechRecognizer.RESULTS_RECOGNITION);
        return guesses == null || guesses.isEmpty() ? "" : guesses.get(0);
    }
}

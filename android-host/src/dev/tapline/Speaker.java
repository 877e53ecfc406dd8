package dev.tapline;

import android.speech.tts.TextToSpeech;
import android.speech.tts.UtteranceProgressListener;

import org.json.JSONObject;

import java.util.Locale;

/** Speaks one text at a time, and reports its end however it comes. Main thread. */
final class Speaker extends UtteranceProgressListener {
    private final App app;

    /** Null until there is something to say, since it starts another app's process. */
    private TextToSpeech engine;

    private boolean ready;
    private JSONObject current;

    Speaker(App app) {
        this.app = app;
    }

    void serve(Bridge bridge) {
        bridge.onCommand("say", this::say);
        bridge.onCommand(
                "stop_speaking",
                args -> {
                    if (current != null
                            && (!args.has("id") || args.getLong("id") == current.getLong("id"))) {
                        stopSpeaking();
                    }
                });
    }

    private void say(JSONObject next) {
        stopSpeaking();
        current = next;
        if (engine == null) {
            // A failure is reported before the constructor has returned.
            engine =
                    new TextToSpeech(
                            app, status -> app.getMainExecutor().execute(() -> started(status)));
        } else if (ready) {
            speak();
        }
    }

    private void started(int status) {
        ready = status == TextToSpeech.SUCCESS;
        if (!ready) {
            giveUp();
        } else if (current != null) {
            speak();
        }
    }

    private void speak() {
        engine.setOnUtteranceProgressListener(this);
        engine.setLanguage(Locale.forLanguageTag(current.optString("locale")));
        if (engine.speak(
                        current.optString("text"),
                        TextToSpeech.QUEUE_FLUSH,
                        null,
                        current.optString("id"))
                != TextToSpeech.SUCCESS) {
            giveUp();
        }
    }

    private void giveUp() {
        stopSpeaking();
        if (engine != null) {
            engine.shutdown();
        }
        engine = null;
        ready = false;
    }

    private void stopSpeaking() {
        if (current != null) {
            if (ready) {
                engine.stop();
            }
            onDone(current.optString("id"));
            current = null;
        }
    }

    @Override
    public void onStart(String id) {}

    @Override
    public void onDone(String id) {
        app.bridge.report("spoken", "id", Long.parseLong(id));
    }

    /** Deprecated, but abstract, and its successor calls it. */
    @Override
    @SuppressWarnings("deprecation")
    public void onError(String id) {
        onDone(id);
    }
}

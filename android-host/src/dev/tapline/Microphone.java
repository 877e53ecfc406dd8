package dev.tapline;

import android.Manifest;
import android.content.Context;
import android.content.pm.PackageManager;
import android.speech.SpeechRecognizer;

import org.json.JSONException;
import org.json.JSONObject;

import java.util.function.BiConsumer;

/** The microphone, as samples or through a recogniser, for one session at a time. Main thread. */
final class Microphone {
    interface Session {
        /** Stops listening, and reports what is left. */
        void finish();

        void close();
    }

    private final App app;
    private Session session;
    private long sessionId = -1;

    Microphone(App app) {
        this.app = app;
    }

    static boolean isAllowed(Context context) {
        return context.checkSelfPermission(Manifest.permission.RECORD_AUDIO)
                == PackageManager.PERMISSION_GRANTED;
    }

    void serve(Bridge bridge) {
        bridge.onQuery("hearing", call -> abilities());
        bridge.onQuery("hear", call -> open(call.args));
        bridge.onCommand(
                "hear_finish",
                args -> {
                    if (args.getLong("id") == sessionId) {
                        session.finish();
                    }
                });
        bridge.onCommand(
                "hear_close",
                args -> {
                    if (args.getLong("id") == sessionId) {
                        close();
                    }
                });
        bridge.onCommand(
                "background_microphone",
                args -> {
                    app.backgroundMicrophone = args.getBoolean("on");
                    GatewayService.startAgain(app);
                });
    }

    private JSONObject abilities() {
        boolean onDevice = Sdk.api31().map(api -> api.hasRecogniser(app)).orElse(false);
        return Json.of(
                "recogniser",
                onDevice || SpeechRecognizer.isRecognitionAvailable(app),
                "on_device",
                onDevice);
    }

    private boolean open(JSONObject args) throws JSONException, Refusal {
        close();
        if (!isAllowed(app)) {
            return false;
        }
        long id = args.getLong("id");
        BiConsumer<String, Object> report =
                (kind, value) -> app.bridge.report("sound", "id", id, kind, value);
        String engine = args.getString("engine");
        if ("samples".equals(engine)) {
            session = new Recorder(report);
        } else {
            SpeechRecognizer recogniser =
                    "on_device".equals(engine)
                            ? Sdk.require(Sdk.api31()).recogniser(app)
                            : SpeechRecognizer.createSpeechRecognizer(app);
            session = new Recognition(recogniser, args.getString("locale"), report);
        }
        sessionId = id;
        return true;
    }

    private void close() {
        if (session != null) {
            session.close();
        }
        session = null;
        sessionId = -1;
    }
}

package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.GestureDescription;
import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.graphics.Path;
import android.view.Display;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Injects touches. It returns when they are over, since a second gesture would cancel the first.
 */
final class Gestures {
    private static final long GRACE_MS = 2000;

    private Gestures() {}

    /** A stroke that does not lift is continued by the next, and Android wants that sent apart. */
    static void perform(AccessibilityService service, JSONObject args) throws Exception {
        JSONArray strokes = args.getJSONArray("strokes");
        GestureDescription.Builder gesture = new GestureDescription.Builder();
        StrokeDescription held = null;
        for (int i = 0; i < strokes.length(); i++) {
            JSONObject given = strokes.getJSONObject(i);
            long start = given.getLong("start_ms");
            long ms = given.getLong("ms");
            boolean stays = !given.getBoolean("lifts");
            StrokeDescription stroke =
                    held == null
                            ? new StrokeDescription(path(given), start, ms, stays)
                            : held.continueStroke(path(given), start, ms, stays);
            gesture.addStroke(stroke);
            held = stays ? stroke : null;
            if (stays || i == strokes.length() - 1) {
                dispatch(service, gesture, args.getInt("display"), start + ms);
                gesture = new GestureDescription.Builder();
            }
        }
    }

    private static Path path(JSONObject stroke) throws JSONException {
        JSONObject from = stroke.getJSONObject("from");
        JSONObject to = stroke.getJSONObject("to");
        Path path = new Path();
        path.moveTo(from.getInt("x"), from.getInt("y"));
        if (from.getInt("x") != to.getInt("x") || from.getInt("y") != to.getInt("y")) {
            path.lineTo(to.getInt("x"), to.getInt("y"));
        }
        return path;
    }

    private static void dispatch(
            AccessibilityService service, GestureDescription.Builder gesture, int display, long ms)
            throws Exception {
        if (display != Display.DEFAULT_DISPLAY) {
            Sdk.require(Sdk.api30()).aim(gesture, display);
        }
        CompletableFuture<Boolean> completed = new CompletableFuture<>();
        AccessibilityService.GestureResultCallback callback =
                new AccessibilityService.GestureResultCallback() {
                    @Override
                    public void onCompleted(GestureDescription description) {
                        completed.complete(true);
                    }

                    @Override
                    public void onCancelled(GestureDescription description) {
                        completed.complete(false);
                    }
                };
        if (!service.dispatchGesture(gesture.build(), callback, null)) {
            throw new Refusal(Refusal.SERVICE_OFF);
        }
        if (!completed.get(ms + GRACE_MS, TimeUnit.MILLISECONDS)) {
            throw new Refusal(Refusal.INTERRUPTED);
        }
    }
}

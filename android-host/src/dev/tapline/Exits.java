package dev.tapline;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.content.Context;
import android.content.SharedPreferences;
import android.util.Log;

import org.json.JSONException;
import org.json.JSONObject;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** What the next process needs to know of how this one ended. */
final class Exits {
    private static final String SERVICE_ON = "service_on";
    private static final int MOST_CAUSES = 4;
    private static final int MOST_FRAMES = 8;

    private Exits() {}

    static void serve(App app) {
        app.bridge.onQuery("last_exit", call -> lastExit(app));
        Thread.UncaughtExceptionHandler systemHandler = Thread.getDefaultUncaughtExceptionHandler();
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, thrown) -> {
                    recordFailure(app, "crash", thrown);
                    if (systemHandler != null) {
                        systemHandler.uncaughtException(thread, thrown);
                    }
                });
    }

    static File failureFile(Context context) {
        return new File(context.getFilesDir(), "last-failure");
    }

    /** Written at once, since a force-stop gives no warning. */
    static void noteServiceOn(Context context, boolean on) {
        preferences(context).edit().putBoolean(SERVICE_ON, on).commit();
    }

    /** Returns the record, which owners share. So it has no message that could quote their text. */
    static String recordFailure(Context context, String what, Throwable thrown) {
        StringBuilder record = new StringBuilder();
        record.append(Instant.now().truncatedTo(ChronoUnit.SECONDS)).append(' ').append(what);
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MOST_CAUSES; depth++) {
            // The loader's message names only libraries and symbols.
            record.append('\n')
                    .append(
                            cause instanceof LinkageError
                                    ? cause.toString()
                                    : cause.getClass().getName());
            StackTraceElement[] frames = cause.getStackTrace();
            for (int i = 0; i < Math.min(frames.length, MOST_FRAMES); i++) {
                record.append("\n  at ").append(frames[i]);
            }
            cause = cause.getCause();
        }
        try {
            Files.write(failureFile(context).toPath(), record.toString().getBytes(UTF_8));
        } catch (IOException unwritable) {
            Log.w(App.TAG, "A failure could not be recorded", unwritable);
        }
        return record.toString();
    }

    private static JSONObject lastExit(Context context) throws JSONException {
        JSONObject exit = Sdk.api30().map(api -> api.lastExit(context)).orElse(null);
        return exit == null
                ? null
                : exit.put("service_was_on", preferences(context).getBoolean(SERVICE_ON, false));
    }

    private static SharedPreferences preferences(Context context) {
        return context.getSharedPreferences("exits", Context.MODE_PRIVATE);
    }
}

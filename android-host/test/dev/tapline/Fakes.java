package dev.tapline;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** The fake Telegram and model servers, which run in {@code crates/android/examples/fakes.rs}. */
final class Fakes {
    private final Process process;
    private final BufferedReader answers;
    private final Writer commands;

    Fakes() throws IOException {
        process =
                new ProcessBuilder(System.getProperty("tapline.fakes"))
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
        answers = process.inputReader(UTF_8);
        commands = process.outputWriter(UTF_8);
    }

    static JSONArray call(String tool, Object... arguments) {
        return new JSONArray().put(tool).put(Json.of(arguments));
    }

    static JSONArray finish(String summary) {
        return call("finish", "summary", summary, "success", true);
    }

    String config() {
        return send("\"look\"").optString("config");
    }

    void ownerSays(String text) {
        send(Json.of("say", text));
    }

    void modelReplies(JSONArray... calls) {
        send(Json.of("reply", Json.of("calls", new JSONArray(List.of(calls)), "held", false)));
    }

    void modelRepliesOnRelease(JSONArray... calls) {
        send(Json.of("reply", Json.of("calls", new JSONArray(List.of(calls)), "held", true)));
    }

    void release() {
        send("\"release\"");
    }

    /** All that the bot has written to the owner. */
    String chat() {
        return String.join("\n", texts("chat"));
    }

    /** The text of each request to the model. */
    List<String> requests() {
        return texts("requests");
    }

    List<String> carOrders() {
        return texts("car");
    }

    void close() {
        process.destroy();
    }

    private List<String> texts(String name) {
        JSONArray array = send("\"look\"").optJSONArray(name);
        List<String> texts = new ArrayList<>();
        for (int i = 0; i < array.length(); i++) {
            texts.add(array.optString(i));
        }
        return texts;
    }

    private JSONObject send(Object command) {
        try {
            commands.write(command + "\n");
            commands.flush();
            return new JSONObject(answers.readLine());
        } catch (IOException | JSONException failure) {
            throw new AssertionError(failure);
        }
    }
}

package dev.tapline;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.os.Handler;
import android.os.Looper;
import android.util.Log;

import org.json.JSONException;
import org.json.JSONObject;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Carries requests from the core to their handlers, and replies and events back. The frames are
 * described in {@code crates/android/src/bridge.rs}.
 */
final class Bridge {
    /** Runs on the lane that the core chose, and returns a JSON value. */
    interface Query {
        Object answer(Call call) throws Exception;
    }

    /** A request whose only answer is that it was done. */
    interface Command {
        void run(JSONObject args) throws Exception;
    }

    private final Map<String, Query> handlers = new ConcurrentHashMap<>();
    private volatile long core;

    void onQuery(String op, Query query) {
        handlers.put(op, query);
    }

    void onCommand(String op, Command command) {
        onQuery(
                op,
                call -> {
                    command.run(call.args);
                    return null;
                });
    }

    /** Tells the core that something happened. It never blocks, so any thread may call it. */
    void report(String event, Object... pairs) {
        push(core, Json.of("event", event, "body", Json.of(pairs)), new byte[0]);
    }

    boolean isRunning() {
        return core != 0;
    }

    void start(JSONObject setup) {
        System.loadLibrary("tapline_android");
        long started = Native.start(setup.toString().getBytes(UTF_8));
        core = started;
        new Thread(() -> serve(started), "tapline-poll").start();
    }

    void stop() {
        long stopping = core;
        core = 0;
        if (stopping != 0) {
            Native.stop(stopping);
        }
    }

    private void serve(long from) {
        Executor main = new Handler(Looper.getMainLooper())::post;
        Map<String, ExecutorService> lanes = new HashMap<>();
        Set<Long> wanted = ConcurrentHashMap.newKeySet();
        for (byte[] frame = Native.poll(from); frame != null; frame = Native.poll(from)) {
            try {
                JSONObject request = new JSONObject(new String(frame, UTF_8));
                long id = request.getLong("id");
                if (request.has("cancel")) {
                    wanted.remove(id);
                    continue;
                }
                String name = request.getString("lane");
                Executor lane =
                        "main".equals(name) ? main : lanes.computeIfAbsent(name, Bridge::newLane);
                wanted.add(id);
                lane.execute(
                        () -> {
                            if (wanted.remove(id)) {
                                handle(from, id, request);
                            }
                        });
            } catch (JSONException broken) {
                Log.e(App.TAG, "A request could not be read", broken);
            }
        }
        lanes.values().forEach(ExecutorService::shutdown);
    }

    private static ExecutorService newLane(String name) {
        return Executors.newSingleThreadExecutor(work -> new Thread(work, "tapline-" + name));
    }

    private void handle(long from, long id, JSONObject request) {
        Call call = new Call(request.optJSONObject("args"));
        JSONObject reply;
        try {
            Query query = handlers.get(request.getString("op"));
            if (query == null) {
                throw new Refusal(Refusal.UNSUPPORTED);
            }
            reply = Json.of("id", id, "body", query.answer(call));
        } catch (Refusal refusal) {
            reply = Json.of("id", id, "error", refusal.getMessage());
        } catch (Exception | LinkageError | VirtualMachineError thrown) {
            // Uncaught, it would end the process, and with it the accessibility service.
            Log.w(App.TAG, request.optString("op") + " failed", thrown);
            reply = Json.of("id", id, "error", Json.of("threw", thrown.toString()));
        }
        push(from, reply, call.attachment);
    }

    private static void push(long to, JSONObject head, byte[] attachment) {
        if (to != 0) {
            byte[] line = (head + "\n").getBytes(UTF_8);
            Native.push(
                    to,
                    ByteBuffer.allocate(line.length + attachment.length)
                            .put(line)
                            .put(attachment)
                            .array());
        }
    }
}

package dev.tapline;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/**
 * Runs in the arm64 JVM, and makes the calls of {@link Native} for {@code rig.py}. Each line,
 * either way, is a word and then Base64.
 */
public final class Relay {
    private static long core;

    private Relay() {}

    public static void main(String[] args) throws IOException {
        System.loadLibrary("loader");
        System.load(System.getenv("TAPLINE_LIBRARY"));
        BufferedReader lines =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            String[] parts = line.split(" ", 2);
            try {
                call(parts[0], Base64.getDecoder().decode(parts[1]));
            } catch (RuntimeException thrown) {
                print("threw", thrown.toString().getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    private static void call(String method, byte[] argument) {
        if ("push".equals(method)) {
            Native.push(core, argument);
        } else if ("start".equals(method)) {
            long started = Native.start(argument);
            core = started;
            print("started", new byte[0]);
            new Thread(() -> poll(started)).start();
        } else {
            Native.stop(core);
            print("stopped", new byte[0]);
        }
    }

    private static void poll(long from) {
        for (byte[] frame = Native.poll(from); frame != null; frame = Native.poll(from)) {
            print("request", frame);
        }
    }

    private static void print(String word, byte[] bytes) {
        System.out.println(word.concat(" ").concat(Base64.getEncoder().encodeToString(bytes)));
    }
}

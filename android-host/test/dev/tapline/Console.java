package dev.tapline;

import static org.robolectric.Shadows.shadowOf;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.content.Intent;
import android.net.Uri;
import android.webkit.WebView;

import org.robolectric.Robolectric;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.concurrent.CompletableFuture;

/** Opens the app, and makes the requests that its page would. */
final class Console {
    final ConsoleActivity activity;
    final WebView web;
    final Uri link;

    private final Rig rig;
    private String session = "";

    Console(Rig rig) {
        this.rig = rig;
        activity = Robolectric.buildActivity(ConsoleActivity.class).setup().get();
        web = activity.findViewById(R.id.web);
        rig.until("the console is loaded", () -> shadowOf(web).getLastLoadedUrl() != null);
        link = Uri.parse(shadowOf(web).getLastLoadedUrl());
        session = post("/api/signin?" + link.getEncodedQuery(), "{}").split("\"")[3];
    }

    /** What the app last offered to the share sheet. */
    @SuppressWarnings("deprecation")
    static String sharedText(App app) {
        Intent chooser = shadowOf(app).getNextStartedActivity();
        return ((Intent) chooser.getExtras().getParcelable(Intent.EXTRA_INTENT))
                .getStringExtra(Intent.EXTRA_TEXT);
    }

    String get(String path) {
        return post(path, null);
    }

    /** The main thread goes on meanwhile. */
    String post(String path, String json) {
        CompletableFuture<String> body = CompletableFuture.supplyAsync(() -> send(path, json));
        rig.until("the console answers", body::isDone);
        return body.join();
    }

    private String send(String path, String json) {
        try {
            URI url = URI.create("http://" + link.getAuthority() + path);
            HttpURLConnection http = (HttpURLConnection) url.toURL().openConnection();
            http.setRequestProperty("Authorization", "Session " + session);
            if (json != null) {
                http.setRequestProperty("Content-Type", "application/json");
                http.setDoOutput(true);
                http.getOutputStream().write(json.getBytes(UTF_8));
            }
            boolean refused = http.getResponseCode() >= HttpURLConnection.HTTP_BAD_REQUEST;
            return new String(
                    (refused ? http.getErrorStream() : http.getInputStream()).readAllBytes(),
                    UTF_8);
        } catch (IOException failure) {
            throw new AssertionError(failure);
        }
    }
}

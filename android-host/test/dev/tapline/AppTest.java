package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.app.AlarmManager;
import android.content.Intent;
import android.net.Uri;
import android.os.PowerManager;
import android.provider.Settings;
import android.webkit.WebResourceRequest;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import android.widget.TextView;

import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowLog;
import org.robolectric.shadows.ShadowPowerManager;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** The app, and the gateway's life on the phone. */
public class AppTest extends Rig {
    private ConsoleActivity activity;
    private WebView web;
    private String session = "";

    @Test
    public void theAppOpensSignedInOnWhatIsLeftToAllow() throws IOException {
        start();
        disconnect();
        Uri link = open();
        assertEquals("device", link.getFragment());
        String signIn = link.toString().replace("/signin", "/api/signin");
        session = fetch(signIn, "{}").split("\"")[3];

        String device = "http://" + link.getAuthority() + "/api/device";
        assertTrue(
                fetch(device, null)
                        .contains("\"granted\":[\"notifications\"],\"connected\":false"));
        shadowOf(app.getSystemService(PowerManager.class))
                .setIgnoringBatteryOptimizations("dev.tapline", true);
        Settings.Secure.putString(
                app.getContentResolver(),
                Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES,
                "dev.tapline/.DriverService");
        assertTrue(
                fetch(device, null)
                        .contains(
                                "[\"accessibility\",\"battery\",\"notifications\"],\"connected\":false"));

        fetch(device, "{\"grant\": \"battery\"}");
        assertEquals(
                Settings.ACTION_REQUEST_IGNORE_BATTERY_OPTIMIZATIONS,
                shadowOf(app).getNextStartedActivity().getAction());
    }

    @Test
    public void theWebViewLoadsNothingButTheConsole() throws IOException {
        start();
        String console = "http://" + open().getAuthority();
        WebViewClient client = shadowOf(web).getWebViewClient();
        assertFalse(client.shouldOverrideUrlLoading(web, request(console + "/#chat")));
        assertNull(client.shouldInterceptRequest(web, request(console + "/app.js")));
        for (String other :
                new String[] {
                    "https://example.com/",
                    console + "0/",
                    console + "@example.com/",
                    "file:///a",
                    "intent:x"
                }) {
            assertTrue(other, client.shouldOverrideUrlLoading(web, request(other)));
            assertEquals(403, client.shouldInterceptRequest(web, request(other)).getStatusCode());
        }
    }

    @Test
    public void aFailedStartIsExplainedInTheApp() throws IOException {
        Files.writeString(config().toPath(), "[android]\ncontrol = \"magic\"");
        activity = Robolectric.buildActivity(ConsoleActivity.class).setup().get();
        until(
                "the app says why",
                () ->
                        activity.<TextView>findViewById(R.id.text)
                                .getText()
                                .toString()
                                .contains("line 2"));
        until("the core has quit", () -> !app.bridge.isRunning());
        assertNotNull(notification("start"));
        until("the processor may sleep", () -> !ShadowPowerManager.getLatestWakeLock().isHeld());
    }

    @Test
    public void secretsAreSealedAndALostKeyLeavesTheConsoleOpen() throws IOException {
        start();
        open();
        assertTrue(
                Files.readString(new File(app.getNoBackupFilesDir(), "console-token").toPath())
                        .contains("sealed1:"));
        stopGateway();
        FakeKeystore.KEYS.clear();
        startGateway();
        until("the owner is asked for the keys", () -> notification("keys") != null);
        open();
    }

    @Test
    public void theAlarmRestartsADeadCoreAndTheOwnerHearsOfTheGap() throws IOException {
        start();
        AlarmManager alarms = app.getSystemService(AlarmManager.class);
        File alive = new File(app.getNoBackupFilesDir(), "alive");
        until(
                "the watchdog is set",
                () -> alive.exists() && shadowOf(alarms).peekNextScheduledAlarm() != null);
        stopGateway();
        Files.writeString(
                alive.toPath(),
                "\"" + Instant.ofEpochMilli(alive.lastModified()).minusSeconds(3 * 3600) + "\"");
        shadowOf(app).clearStartedServices();

        new Receiver().onReceive(app, new Intent());
        untilOwnerReads("away for about 3 h");
        assertEquals(
                GatewayService.class.getName(),
                shadowOf(app).getNextStartedService().getComponent().getClassName());
        startGateway();
        assertTrue(
                ShadowLog.getLogsForTag(App.TAG).stream()
                        .noneMatch(line -> line.type >= android.util.Log.ERROR));
    }

    private Uri open() {
        activity = Robolectric.buildActivity(ConsoleActivity.class).setup().get();
        web = activity.findViewById(R.id.web);
        until("the console is loaded", () -> shadowOf(web).getLastLoadedUrl() != null);
        return Uri.parse(shadowOf(web).getLastLoadedUrl());
    }

    /** As the page would, while the main thread goes on. */
    private String fetch(String url, String json) {
        CompletableFuture<String> body =
                CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                HttpURLConnection http =
                                        (HttpURLConnection)
                                                URI.create(url).toURL().openConnection();
                                http.setInstanceFollowRedirects(false);
                                http.setRequestProperty("Authorization", "Session " + session);
                                if (json != null) {
                                    http.setRequestProperty("Content-Type", "application/json");
                                    http.setDoOutput(true);
                                    http.getOutputStream().write(json.getBytes(UTF_8));
                                }
                                return new String(http.getInputStream().readAllBytes(), UTF_8);
                            } catch (IOException failure) {
                                throw new AssertionError(failure);
                            }
                        });
        until("the console answers", body::isDone);
        return body.join();
    }

    private static WebResourceRequest request(String url) {
        return (WebResourceRequest)
                Proxy.newProxyInstance(
                        AppTest.class.getClassLoader(),
                        new Class<?>[] {WebResourceRequest.class},
                        (proxy, method, arguments) ->
                                "getUrl".equals(method.getName()) ? Uri.parse(url) : false);
    }
}

package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.AlarmManager;
import android.content.Intent;
import android.net.Uri;
import android.os.PowerManager;
import android.os.SystemClock;
import android.provider.Settings;
import android.webkit.WebResourceRequest;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import android.widget.TextView;

import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowLog;
import org.robolectric.shadows.ShadowPowerManager;
import org.robolectric.util.ReflectionHelpers;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.time.Instant;

/** The app, and the gateway's life on the phone. */
public class AppTest extends Rig {
    private WebView web;
    private Console console;

    @Test
    public void theAppOpensSignedInOnWhatIsLeftToAllow() throws IOException {
        start();
        disconnect();
        Uri link = open();
        assertEquals("device", link.getFragment());
        String device = "/api/device";
        assertTrue(
                console.get(device)
                        .contains("\"granted\":[\"notifications\"],\"connected\":false"));
        shadowOf(app.getSystemService(PowerManager.class))
                .setIgnoringBatteryOptimizations("dev.tapline", true);
        Settings.Secure.putString(
                app.getContentResolver(),
                Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES,
                "dev.tapline/.DriverService");
        assertTrue(
                console.get(device)
                        .contains(
                                "[\"accessibility\",\"battery\",\"notifications\"],\"connected\":false"));

        console.post(device, "{\"grant\": \"battery\"}");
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
        ConsoleActivity activity = Robolectric.buildActivity(ConsoleActivity.class).setup().get();
        until(
                "the app says why",
                () ->
                        activity.<TextView>findViewById(R.id.text)
                                .getText()
                                .toString()
                                .contains("line 2"));
        until("the core has quit", () -> !app.bridge.isRunning());
        assertNotNull(notification("start"));
        activity.findViewById(R.id.share).performClick();
        String report = Console.sharedText(app);
        assertTrue(
                report,
                report.contains("failed start")
                        && report.contains("line 2")
                        && !report.contains("magic"));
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
    public void anAlarmHoldsTheProcessorOnlyUntilTheCoreHasSeenIt() throws IOException {
        start();
        PowerManager.WakeLock lock = ReflectionHelpers.getField(app.power, "alarm");
        new Receiver().onReceive(app, new Intent());
        assertTrue(lock.isHeld());
        long rang = SystemClock.elapsedRealtime();
        until("the core lets go", () -> !lock.isHeld());
        assertTrue("it only ran out", SystemClock.elapsedRealtime() - rang < Power.ALARM_LIMIT_MS);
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
        console = new Console(this);
        web = console.web;
        return console.link;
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

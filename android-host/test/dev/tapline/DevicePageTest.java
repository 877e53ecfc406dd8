package dev.tapline;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.app.DownloadManager;
import android.content.Intent;
import android.net.Uri;
import android.os.Environment;

import org.junit.Test;
import org.robolectric.shadows.ShadowBuild;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Permissions, files and the report. */
public class DevicePageTest extends Rig {
    @Test
    public void aXiaomiIsLedToItsPopUpPermission() throws IOException {
        ShadowBuild.setManufacturer("Xiaomi");
        start();
        Console console = new Console(this);
        assertTrue(console.get("/api/device").contains("Show on Lock screen"));
        console.post("/api/device", "{\"grant\": \"pop_ups\"}");
        Intent opened = shadowOf(app).getNextStartedActivity();
        assertEquals("com.miui.securitycenter", opened.getComponent().getPackageName());
        assertEquals("dev.tapline", opened.getStringExtra("extra_pkgname"));
        assertTrue(
                console.post("/api/device", "{\"grant\": \"secure_settings\"}")
                        .contains("adb shell pm grant"));
    }

    @Test
    public void aFileIsImportedThroughThePickerButNeverOneOfOurOwn() throws IOException {
        start();
        Console console = new Console(this);
        Uri script = Uri.parse("content://documents/morning.txt");
        assertArrayEquals(new Uri[] {script}, pick(console, script));
        assertNull(pick(console, Uri.fromFile(config())));
        assertNull(pick(console, null));
    }

    @Test
    public void exportsLandInDownloads() throws IOException {
        start();
        Console console = new Console(this);
        console.post(
                "/api/device/downloads", Json.of("name", "早安.txt", "text", "#home\n").toString());
        File saved = new File(Environment.getExternalStorageDirectory(), "Download/早安.txt");
        assertEquals("#home\n", Files.readString(saved.toPath()));

        ConsoleWebClient client = (ConsoleWebClient) shadowOf(console.web).getWebViewClient();
        String log = "http://" + console.link.getAuthority() + "/api/audit/export";
        client.onDownloadStart(log, "", "attachment; filename=audit.jsonl", "text/plain", 0);
        assertEquals(1, shadowOf(app.getSystemService(DownloadManager.class)).getRequestCount());
    }

    @Test
    public void theReportNamesTheLastCrashButNotItsMessage() throws IOException {
        start();
        Console console = new Console(this);
        Thread.getDefaultUncaughtExceptionHandler()
                .uncaughtException(Thread.currentThread(), new IllegalStateException("Dear Ann"));
        console.post("/api/device/share", "{}");
        String report = Console.sharedText(app);
        assertTrue(
                report,
                report.contains("IllegalStateException") && report.contains("DevicePageTest"));
        assertFalse(report, report.contains("Dear Ann"));
    }

    /** What the page gets when the picker gives this, or with null is cancelled. */
    private Uri[] pick(Console console, Uri picked) {
        List<Uri[]> answers = new ArrayList<>();
        assertTrue(
                shadowOf(console.web)
                        .getWebChromeClient()
                        .onShowFileChooser(console.web, answers::add, null));
        Intent picker = shadowOf(console.activity).getNextStartedActivityForResult().intent;
        int result = picked == null ? Activity.RESULT_CANCELED : Activity.RESULT_OK;
        shadowOf(console.activity).receiveResult(picker, result, new Intent().setData(picked));
        assertEquals(1, answers.size());
        return answers.get(0);
    }
}

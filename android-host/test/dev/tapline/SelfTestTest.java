package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.content.ClipboardManager;
import android.content.Intent;
import android.widget.EditText;
import android.widget.ListView;
import android.widget.Switch;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.annotation.Config;

import java.io.IOException;

/** "Test this phone", on the real widgets of its test screen. */
@Config(sdk = 36, shadows = FakeSystem.Display.class)
public class SelfTestTest extends Rig {
    private static final String SETTINGS = "com.android.settings";

    private Widgets widgets;
    private Console console;
    private SelfTestActivity screen;
    private boolean startsApps;

    @Before
    public void openApp() throws IOException {
        start();
        install(SETTINGS);
        console = new Console(this);
        widgets = new Widgets(this);
    }

    /** Plays Android's part in starting activities and going Home. */
    @Override
    void tick() {
        super.tick();
        if (system != null
                && system.keys.remove((Integer) AccessibilityService.GLOBAL_ACTION_HOME)) {
            widgets.packageInFront = "com.example.launcher";
        }
        Intent started = startsApps ? shadowOf(app).getNextStartedActivity() : null;
        if (started != null && SETTINGS.equals(started.getComponent().getPackageName())) {
            widgets.packageInFront = SETTINGS;
        } else if (started != null
                && started.getComponent().getClassName().equals(SelfTestActivity.class.getName())) {
            screen = Robolectric.buildActivity(SelfTestActivity.class).setup().get();
        }
    }

    @Test
    public void aHealthyPhonePassesEveryCheck() {
        String report = runAndShare();
        assertEquals(
                report, 7, report.lines().filter(line -> line.matches("ok .*: \\d+ ms")).count());
        assertTrue(screen.<Switch>findViewById(R.id.test_switch).isChecked());
        assertEquals(
                "Tapline 测试 👍",
                screen.<EditText>findViewById(R.id.test_field).getText().toString());
        assertTrue(screen.<ListView>findViewById(R.id.test_list).getFirstVisiblePosition() > 0);
        assertFalse(app.getSystemService(ClipboardManager.class).hasPrimaryClip());
        assertFalse(report, report.contains("测试") || report.contains("A switch to tap"));
        assertTrue(fakes.requests().isEmpty());
    }

    @Test
    public void aTouchThatDoesNothingFailsWithAdvice() {
        system.onStroke = stroke -> {};
        String report = runAndShare();
        assertTrue(
                report,
                report.contains("FAIL  Tap: The touch had no effect")
                        && report.contains("ok    Type"));
    }

    @Test
    public void withAccessibilityOffItSaysWhereTheSwitchIs() {
        disconnect();
        String report = runAndShare();
        assertTrue(
                report,
                report.contains("FAIL  Read the screen: Tapline's accessibility service is off"));
        assertTrue(report, report.contains("skip  Tap"));
    }

    private String runAndShare() {
        startsApps = true;
        console.post("/api/device/test", "{}");
        until("the test ends", () -> console.get("/api/device").contains("\"status\""));
        startsApps = false;
        shadowOf(app).clearNextStartedActivities();
        console.post("/api/device/share", "{}");
        return Console.sharedText(app);
    }
}

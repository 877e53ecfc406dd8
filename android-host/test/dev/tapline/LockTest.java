package dev.tapline;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import android.app.AlertDialog;
import android.view.WindowManager;
import android.widget.EditText;
import android.widget.Switch;
import android.widget.TextView;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowAlertDialog;
import org.robolectric.shadows.ShadowLog;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** From entering the PIN in the app to a schedule that runs behind it. */
@Config(sdk = 36)
public class LockTest extends Rig {
    private static final String PIN = "73914628";

    private Console console;
    private Widgets widgets;
    private FakeLockScreen lockScreen;
    private Switch clockIn;

    @Before
    public void openApps() throws IOException {
        start();
        console = new Console(this);
        widgets = new Widgets(this);
        clockIn = new Switch(widgets.context);
        clockIn.setText("At work");
        widgets.activity.setContentView(clockIn);
        lockScreen = new FakeLockScreen(this, widgets, PIN);
    }

    @Override
    void tick() {
        super.tick();
        if (lockScreen != null) {
            widgets.passEvents();
            lockScreen.tick();
        }
    }

    @Test
    public void aScheduleRunsBehindAScrambledPadAndThePinIsNowhere() throws IOException {
        storePin();
        fakes.ownerSays("in 1 minute, clock in");
        untilOwnerReads("/approve ");
        approveNewest();
        untilOwnerReads("/schedules unlock 1");
        fakes.modelReplies(call("tap", "text", "At work", "risky", true));
        fakes.modelReplies(finish("Clocked in."));
        lockScreen.setLocked(true);
        fakes.ownerSays("/schedules unlock 1");
        untilOwnerReads("Action: tap");
        until("it is locked for the question", () -> lockScreen.locked);
        approveNewest();
        untilOwnerReads("Clocked in.");
        until("it is locked again", () -> lockScreen.locked);
        assertTrue(clockIn.isChecked());
        assertEquals(List.of(3, 0), List.of(lockScreen.rightTries, lockScreen.wrongTries));

        String told = fakes.chat() + fakes.requests() + ShadowLog.getLogs();
        for (String path :
                List.of("/api/device", "/api/device/pin", "/api/audit/export", "/api/settings")) {
            told += console.get(path);
        }
        assertTrue(told, told.contains("unlock {}"));
        assertFalse(told.contains(PIN) || told.contains("Enter your PIN"));
        try (Stream<Path> files = Files.walk(app.getDataDir().toPath())) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertFalse(file.toString(), Files.readString(file, ISO_8859_1).contains(PIN));
            }
        }
        assertTrue(Files.readString(record()).contains("sealed1:"));
    }

    @Test
    public void aStalePinIsTriedOnceEvenAcrossARestart() throws IOException {
        storePin();
        lockScreen.pin = "1111";
        lockScreen.setLocked(true);
        fakes.ownerSays("go back");
        untilOwnerReads("I have forgotten the stored PIN");
        untilOwnerReads("hold this task");
        stopGateway();
        startGateway();
        fakes.ownerSays("go home");
        until("that waits too", () -> fakes.chat().split("hold this task").length == 3);
        assertEquals(1, lockScreen.wrongTries);
        assertFalse(Files.readString(record()).contains("sealed1:"));
    }

    @Test
    public void nothingIsStoredWithoutProofAndASimsPadGetsNoDigit() {
        enterPin("0000", "did not unlock");
        lockScreen.setLocked(false);
        lockScreen.title = "Enter SIM PIN";
        enterPin(PIN, "belongs to a SIM card");
        assertEquals(4, lockScreen.presses);
        assertTrue(console.get("/api/device/pin").contains("\"stored\":\"none\""));
    }

    @Test
    public void theConsoleCanForgetThePinButNotSetIt() {
        String refusal = console.post("/api/device/pin", "{\"pin\":\"" + PIN + "\"}");
        assertTrue(refusal, refusal.contains("error"));
        storePin();
        console.post("/api/device/pin", "{\"action\":\"forget\"}");
        lockScreen.setLocked(true);
        fakes.ownerSays("go back");
        untilOwnerReads("hold this task");
        assertEquals(PIN.length(), lockScreen.presses);
    }

    private void approveNewest() {
        String chat = fakes.chat();
        fakes.ownerSays(
                chat.substring(chat.lastIndexOf("/approve ")).lines().findFirst().orElseThrow());
    }

    private void storePin() {
        enterPin(PIN, "\"stored\":\"ready\"");
        assertEquals(1, lockScreen.rightTries);
        assertFalse(lockScreen.locked);
    }

    private void enterPin(String pin, String outcome) {
        console.post("/api/device/pin", "{\"action\":\"enter\"}");
        AlertDialog dialog = ShadowAlertDialog.getLatestAlertDialog();
        int flags = dialog.getWindow().getAttributes().flags;
        assertNotEquals(0, flags & WindowManager.LayoutParams.FLAG_SECURE);
        String warning = dialog.<TextView>findViewById(R.id.text).getText().toString();
        assertTrue(warning, warning.contains("Whoever controls"));
        dialog.<EditText>findViewById(R.id.pin).setText(pin);
        dialog.getButton(AlertDialog.BUTTON_POSITIVE).performClick();
        until("the page says: " + outcome, () -> console.get("/api/device/pin").contains(outcome));
    }

    private Path record() {
        return app.getNoBackupFilesDir().toPath().resolve("screen-lock.json");
    }
}

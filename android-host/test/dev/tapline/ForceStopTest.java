package dev.tapline;

import static android.app.ApplicationExitInfo.REASON_CRASH;
import static android.app.ApplicationExitInfo.REASON_USER_REQUESTED;
import static android.provider.Settings.Secure.ENABLED_ACCESSIBILITY_SERVICES;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.robolectric.Shadows.shadowOf;

import android.Manifest;
import android.app.ActivityManager;
import android.content.ComponentName;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageManager;
import android.provider.Settings;

import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowActivityManager;
import org.robolectric.shadows.ShadowActivityManager.ApplicationExitInfoBuilder;

import java.io.IOException;

/** A force-stop ends the process with no callback, and takes the service off the enabled list. */
@Config(sdk = 36)
public class ForceStopTest extends Rig {
    private static final String OPTED_IN = "restore_accessibility = true";
    private static final String TALKBACK = "com.example.talkback/.Service";

    @Test
    public void theAppIsNotInRecents() throws PackageManager.NameNotFoundException {
        ActivityInfo console =
                app.getPackageManager()
                        .getActivityInfo(new ComponentName(app, ConsoleActivity.class), 0);
        assertNotEquals(0, console.flags & ActivityInfo.FLAG_EXCLUDE_FROM_RECENTS);
    }

    @Test
    public void accessibilityComesBackBesideOtherServices() throws IOException {
        start(OPTED_IN);
        restartAfter(REASON_USER_REQUESTED);
        until("the service is switched on", () -> !TALKBACK.equals(enabledServices()));
        assertEquals(TALKBACK + ":dev.tapline/dev.tapline.DriverService", enabledServices());
    }

    @Test
    public void itStaysOffOnceAPersonHasSwitchedItOff() throws IOException {
        start(OPTED_IN);
        disconnect();
        restartAfter(REASON_USER_REQUESTED);
        assertStaysOff();
    }

    @Test
    public void itStaysOffIfItWasSwitchedOffWhileTheAppWasDead() throws IOException {
        start(OPTED_IN);
        restartAfter(REASON_CRASH);
        assertStaysOff();
    }

    @Test
    public void itStaysOffUnlessTheOwnerOptedIn() throws IOException {
        start();
        restartAfter(REASON_USER_REQUESTED);
        assertStaysOff();
    }

    private void restartAfter(int reason) {
        stopGateway();
        app.driver = null;
        shadowOf(app).grantPermissions(Manifest.permission.WRITE_SECURE_SETTINGS);
        Settings.Secure.putString(
                app.getContentResolver(), ENABLED_ACCESSIBILITY_SERVICES, TALKBACK);
        ShadowActivityManager manager = shadowOf(app.getSystemService(ActivityManager.class));
        manager.addApplicationExitInfo(
                ApplicationExitInfoBuilder.newBuilder()
                        .setProcessName("dev.tapline")
                        .setReason(reason)
                        .build());
        startGateway();
    }

    private void assertStaysOff() {
        fakes.ownerSays("go back");
        untilOwnerReads("Settings → Accessibility → Tapline");
        assertEquals(TALKBACK, enabledServices());
    }

    private String enabledServices() {
        return Settings.Secure.getString(app.getContentResolver(), ENABLED_ACCESSIBILITY_SERVICES);
    }
}

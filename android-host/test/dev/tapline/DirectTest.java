package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.hardware.camera2.CameraCharacteristics;
import android.hardware.camera2.CameraManager;
import android.media.AudioManager;
import android.provider.AlarmClock;
import android.provider.Settings;
import android.view.KeyEvent;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowCameraCharacteristics;
import org.robolectric.shadows.ShadowSettings;

import java.io.IOException;
import java.util.Calendar;
import java.util.List;

/** From a direct action in the chat to the intent or the setting that Android gets. */
@Config(shadows = DirectTest.SystemSettings.class)
public class DirectTest extends Rig {
    @Before
    public void openApp() throws IOException {
        SystemSettings.writable = false;
        start();
        new NotesApp(system);
    }

    @Test
    public void anAlarmGoesToTheClockWithTypedExtras() {
        ComponentName clock = install("com.example.clock");
        IntentFilter filter = new IntentFilter(AlarmClock.ACTION_SET_ALARM);
        filter.addCategory(Intent.CATEGORY_DEFAULT);
        shadowOf(app.getPackageManager()).addIntentFilterForActivity(clock, filter);
        fakes.ownerSays("#direct action=alarm value=\"7:45\" text=\"起床\" detail=\"mon, wed\"");
        until("the clock is started", () -> shadowOf(app).peekNextStartedActivity() != null);

        Intent sent = shadowOf(app).getNextStartedActivity();
        assertEquals(AlarmClock.ACTION_SET_ALARM, sent.getAction());
        assertEquals("com.example.clock", sent.getPackage());
        assertEquals(7, sent.getIntExtra(AlarmClock.EXTRA_HOUR, -1));
        assertEquals(45, sent.getIntExtra(AlarmClock.EXTRA_MINUTES, -1));
        assertEquals("起床", sent.getStringExtra(AlarmClock.EXTRA_MESSAGE));
        assertEquals(
                List.of(Calendar.MONDAY, Calendar.WEDNESDAY),
                sent.getIntegerArrayListExtra(AlarmClock.EXTRA_DAYS));
    }

    @Test
    public void volumeAndMediaKeysWorkOnALockedPhone() {
        lockWithPin(true);
        AudioManager audio = app.getSystemService(AudioManager.class);
        fakes.ownerSays("#direct action=volume value=100\n#direct action=media value=next");
        untilOwnerReads("Done ·");
        assertEquals(
                audio.getStreamMaxVolume(AudioManager.STREAM_MUSIC),
                audio.getStreamVolume(AudioManager.STREAM_MUSIC));
        assertEquals(
                List.of(KeyEvent.KEYCODE_MEDIA_NEXT, KeyEvent.KEYCODE_MEDIA_NEXT),
                shadowOf(audio).getDispatchedMediaKeyEvents().stream()
                        .map(KeyEvent::getKeyCode)
                        .toList());
    }

    @Test
    public void brightnessNeedsItsPermission() {
        fakes.ownerSays("#direct action=brightness value=100");
        untilOwnerReads("Modify system settings");
        assertEquals(-1, brightness());
        SystemSettings.writable = true;
        fakes.ownerSays("#direct action=brightness value=100");
        untilOwnerReads("Done ·");
        assertEquals(255, brightness());
    }

    @Test
    public void theTorchIsThatOfTheCameraWithAFlash() {
        CameraManager cameras = app.getSystemService(CameraManager.class);
        for (String id : List.of("front", "back")) {
            CameraCharacteristics camera = ShadowCameraCharacteristics.newCameraCharacteristics();
            shadowOf(camera).set(CameraCharacteristics.FLASH_INFO_AVAILABLE, "back".equals(id));
            shadowOf(cameras).addCamera(id, camera);
        }
        fakes.ownerSays("#direct action=torch value=on");
        untilOwnerReads("Done ·");
        assertTrue(shadowOf(cameras).getTorchMode("back"));
    }

    private int brightness() {
        return Settings.System.getInt(
                app.getContentResolver(), Settings.System.SCREEN_BRIGHTNESS, -1);
    }

    /** Robolectric has no switch for "Modify system settings". */
    @Implements(Settings.System.class)
    public static final class SystemSettings extends ShadowSettings.ShadowSystem {
        static volatile boolean writable;

        @Implementation
        protected static boolean canWrite(android.content.Context context) {
            return writable;
        }
    }
}

package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import android.hardware.HardwareBuffer;
import android.widget.EditText;

import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowNativeBitmap;
import org.robolectric.util.ReflectionHelpers;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** The suite that every phone passes, through JNI and on a real text field. */
@Config(sdk = 36, shadows = ConformanceTest.Display.class)
public class ConformanceTest extends Rig {
    /** In {@code crates/android/examples/library.rs}. It names a broken promise on stderr. */
    private static native boolean check(long core);

    @Test
    public void thePhoneKeepsItsPromises() throws IOException {
        FakeSystem.Storage.allowed = true;
        start();
        Widgets widgets = new Widgets(this);
        EditText field = new EditText(widgets.context);
        widgets.activity.setContentView(field);
        until("the field is laid out", () -> field.getWidth() > 0);
        ComponentName launcher = new ComponentName(widgets.context.getPackageName(), "Main");
        IntentFilter filter = new IntentFilter(Intent.ACTION_MAIN);
        filter.addCategory(Intent.CATEGORY_LAUNCHER);
        shadowOf(app.getPackageManager()).addActivityIfNotPresent(launcher);
        shadowOf(app.getPackageManager()).addIntentFilterForActivity(launcher, filter);

        long core = ReflectionHelpers.getField(app.bridge, "core");
        CompletableFuture<Boolean> kept = CompletableFuture.supplyAsync(() -> check(core));
        until("the suite ends", kept::isDone);
        assertTrue(kept.join());
        assertEquals(launcher, shadowOf(app).getNextStartedActivity().getComponent());
    }

    /** Robolectric's screenshots are one pixel, in a buffer that cannot be read. */
    @Implements(value = Bitmap.class, isInAndroidSdk = false, callNativeMethodsByDefault = true)
    public static class Display extends ShadowNativeBitmap {
        @Implementation
        protected static Bitmap wrapHardwareBuffer(HardwareBuffer buffer, ColorSpace colors) {
            return Bitmap.createBitmap(1080, 2400, Bitmap.Config.ARGB_8888);
        }
    }
}

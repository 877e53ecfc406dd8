package dev.tapline;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.content.ComponentName;
import android.widget.EditText;

import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.util.ReflectionHelpers;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** The suite that every phone passes, through JNI and on a real text field. */
@Config(sdk = 36, shadows = FakeSystem.Display.class)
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
        ComponentName launcher = install(widgets.context.getPackageName());

        long core = ReflectionHelpers.getField(app.bridge, "core");
        CompletableFuture<Boolean> kept = CompletableFuture.supplyAsync(() -> check(core));
        until("the suite ends", kept::isDone);
        assertTrue(kept.join());
        assertEquals(launcher, shadowOf(app).getNextStartedActivity().getComponent());
    }
}

package dev.tapline;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.accessibilityservice.GestureDescription.StrokeDescription;
import android.app.KeyguardManager;
import android.app.Notification;
import android.content.ClipboardManager;
import android.os.PowerManager;
import android.provider.Settings;
import android.view.accessibility.AccessibilityNodeInfo;

import org.junit.Test;
import org.robolectric.Robolectric;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.shadows.ShadowKeyguardManager;
import org.robolectric.shadows.ShadowPowerManager;

import java.io.IOException;
import java.util.List;

/** From a Telegram message to gestures and a reply. */
public class TaskTest extends Rig {
    private static final String TEXT = "周一：\"面条\"\nit's 👨‍👩‍👧 & $5";

    @Test
    public void aMessageEndsInGesturesAndAReply() throws IOException {
        start();
        NotesApp notes = new NotesApp(system);
        notes.nullRoots.set(3);
        fakes.modelReplies(
                call("input_text", "into", "Note", "text", TEXT), call("tap", "text", "Keep 📌"));
        fakes.modelReplies(finish("记好了 🎉"));
        fakes.ownerSays("write down my lunch 🍜");
        untilOwnerReads("记好了 🎉");

        assertEquals(TEXT, notes.field.getText().toString());
        assertEquals(List.of(AccessibilityService.GLOBAL_ACTION_HOME), system.keys);
        assertEquals(1, system.strokes.size());
        float[] tap = FakeSystem.along(system.strokes.get(0), 0);
        assertTrue(NotesApp.SAVE.contains((int) tap[0], (int) tap[1]));
        String first = fakes.requests().get(0);
        assertTrue(
                first,
                first.contains("lunch 🍜")
                        && first.contains("Keep 📌")
                        && first.contains("half ? pair"));
    }

    @Test
    public void theServiceDiesMidTaskAndComesBack() throws IOException {
        start();
        new NotesApp(system);
        fakes.modelRepliesOnRelease(call("tap", "text", "Keep 📌"));
        fakes.ownerSays("keep my note");
        until("the model is asked", () -> !fakes.requests().isEmpty());
        disconnect();
        fakes.release();
        untilOwnerReads("Settings → Accessibility → Tapline");
        assertTrue(system.strokes.isEmpty());

        until("the alert shows", () -> notification("accessibility") != null);
        assertEquals(
                Settings.ACTION_ACCESSIBILITY_SETTINGS,
                shadowOf(notification("accessibility").contentIntent).getSavedIntent().getAction());
        connect();
        until("the alert is gone", () -> notification("accessibility") == null);
        fakes.ownerSays("go back");
        until(
                "back is pressed",
                () -> system.keys.contains(AccessibilityService.GLOBAL_ACTION_BACK));
    }

    @Test
    public void aJavaExceptionBecomesAnAnswer() throws IOException {
        start();
        system.windows =
                () -> {
                    throw new IllegalStateException("binder died");
                };
        fakes.ownerSays("what is on screen");
        untilOwnerReads("binder died");
        new NotesApp(system);
        fakes.ownerSays("/later what is on screen");
        untilOwnerReads("Keep 📌");
    }

    @Test
    public void aBlockedTouchIsNamed() throws IOException {
        start();
        new NotesApp(system);
        system.cancelsGestures = true;
        fakes.ownerSays("tap Keep 📌");
        untilOwnerReads("needs a hand");
    }

    @Test
    public void aDragIsOneUnbrokenTouch() throws IOException {
        start();
        new NotesApp(system);
        fakes.modelReplies(
                call(
                        "swipe",
                        "x",
                        100,
                        "y",
                        900,
                        "to_x",
                        300,
                        "to_y",
                        700,
                        "drag",
                        true,
                        "hover_ms",
                        300));
        fakes.modelReplies(finish("Moved."));
        fakes.ownerSays("move the note");
        untilOwnerReads("Moved.");
        assertEquals(
                List.of(true, true, false),
                system.strokes.stream().map(StrokeDescription::willContinue).toList());
        assertEquals(300, system.strokes.get(2).getDuration());
    }

    @Test
    public void aFieldThatRefusesTextIsPastedInto() throws IOException {
        start();
        NotesApp notes = new NotesApp(system);
        shadowOf(notes.field)
                .setOnPerformActionListener(
                        (action, arguments) -> {
                            if (action == AccessibilityNodeInfo.ACTION_PASTE) {
                                notes.field.setText(
                                        app.getSystemService(ClipboardManager.class)
                                                .getPrimaryClip()
                                                .getItemAt(0)
                                                .getText());
                            }
                            return action != AccessibilityNodeInfo.ACTION_SET_TEXT;
                        });
        fakes.modelReplies(call("input_text", "into", "Note", "text", TEXT));
        fakes.modelReplies(finish("Written."));
        fakes.ownerSays("write down my lunch");
        untilOwnerReads("Written.");
        assertEquals(TEXT, notes.field.getText().toString());
    }

    @Test
    public void aTaskWaitsBehindAPinAndRunsOnUnlock() throws IOException {
        start();
        new NotesApp(system);
        lockWithPin(true);
        fakes.modelReplies(call("get_installed_apps"));
        fakes.modelReplies(finish("No apps."));
        fakes.ownerSays("which apps do I have");
        untilOwnerReads("No apps.");
        assertFalse(fakes.requests().toString().contains("Keep"));
        until("the floating button is gone", () -> shown(R.id.handle) == null);

        fakes.ownerSays("go back");
        untilOwnerReads("hold this task for 10 min");
        assertTrue(system.keys.isEmpty());
        lockWithPin(false);
        until(
                "back is pressed",
                () -> system.keys.contains(AccessibilityService.GLOBAL_ACTION_BACK));
    }

    @Test
    public void theNotificationStopsATask() throws IOException {
        start();
        new NotesApp(system);
        fakes.modelRepliesOnRelease(call("tap", "text", "Keep 📌"));
        fakes.ownerSays("keep my note");
        until(
                "Stop is offered",
                () -> notification(null) != null && notification(null).actions != null);
        Notification.Action stop = notification(null).actions[0];
        new Receiver().onReceive(app, shadowOf(stop.actionIntent).getSavedIntent());
        untilOwnerReads("Stopped");
        until("Stop is gone", () -> notification(null).actions == null);
        assertTrue(system.strokes.isEmpty());
    }

    @Test
    public void aDarkScreenIsWokenPastASwipeLockAndTurnedOffAgain() throws IOException {
        start();
        new NotesApp(system);
        ShadowPowerManager power = shadowOf(app.getSystemService(PowerManager.class));
        ShadowKeyguardManager keyguard = shadowOf(app.getSystemService(KeyguardManager.class));
        power.turnScreenOn(false);
        keyguard.setKeyguardLocked(true);
        fakes.ownerSays("go back");
        until("the waker starts", () -> shadowOf(app).peekNextStartedActivity() != null);
        ActivityController<WakeActivity> waker =
                Robolectric.buildActivity(
                                WakeActivity.class, shadowOf(app).getNextStartedActivity())
                        .setup();
        power.turnScreenOn(true);
        keyguard.setKeyguardLocked(false);
        assertTrue(waker.get().isFinishing());
        waker.pause().stop().destroy();
        until("the screen is off again", () -> system.keys.size() == 2);
        assertEquals(
                List.of(
                        AccessibilityService.GLOBAL_ACTION_BACK,
                        AccessibilityService.GLOBAL_ACTION_LOCK_SCREEN),
                system.keys);
    }
}

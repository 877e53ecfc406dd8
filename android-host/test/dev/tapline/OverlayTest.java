package dev.tapline;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import android.accessibilityservice.AccessibilityService;
import android.app.Notification;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.widget.EditText;
import android.widget.TextView;

import org.junit.Test;

import java.io.IOException;

/** What the person who holds the phone can do. */
public class OverlayTest extends Rig {
    @Test
    public void notNowEndsTheTaskUntouched() throws IOException {
        start("countdown_seconds = 30");
        new NotesApp(system);
        fakes.ownerSays("go back");
        until("the countdown shows", () -> shown(R.id.not_now) != null);
        shown(R.id.not_now).performClick();
        untilOwnerReads("Not now");
        until("the countdown is gone", () -> shown(R.id.not_now) == null);
        assertTrue(system.keys.isEmpty());
    }

    @Test
    public void aQuickOrderIsAnsweredInANotification() throws IOException {
        start("countdown_seconds = 30");
        new NotesApp(system);
        until("the button shows", () -> shown(R.id.handle) != null);
        assertNull(shown(R.id.box));
        shown(R.id.handle).performClick();
        this.<EditText>shown(R.id.order).setText("返回");
        shown(R.id.send).performClick();
        until("the answer shows", () -> notification("phone") != null);
        assertTrue(
                notification("phone")
                        .extras
                        .getCharSequence(Notification.EXTRA_BIG_TEXT)
                        .toString()
                        .startsWith("已完成"));
        assertTrue(system.keys.contains(AccessibilityService.GLOBAL_ACTION_BACK));
    }

    @Test
    public void aChoiceInANotificationAnswersTheQuestion() throws IOException {
        start();
        new NotesApp(system);
        fakes.modelReplies(call("ask_user", "question", "Sign in, please", "hand_over", true));
        fakes.modelReplies(finish("Signed in."));
        app.bridge.report("order", "text", "sign me in");
        until("the question shows", () -> notification("phone") != null);
        new Receiver()
                .onReceive(
                        app,
                        org.robolectric.Shadows.shadowOf(
                                        notification("phone").actions[0].actionIntent)
                                .getSavedIntent());
        until(
                "the answer shows",
                () ->
                        notification("phone") != null
                                && notification("phone")
                                        .extras
                                        .getCharSequence(Notification.EXTRA_BIG_TEXT)
                                        .toString()
                                        .contains("Signed in."));
    }

    @Test
    public void pauseHoldsATaskAndStopEndsIt() throws IOException {
        start();
        new NotesApp(system);
        fakes.modelRepliesOnRelease(call("tap", "text", "Keep 📌"));
        fakes.ownerSays("keep my note");
        until("the task shows", () -> shown(R.id.pause) != null);
        shown(R.id.pause).performClick();
        until(
                "it is paused",
                () -> "Paused".contentEquals(this.<TextView>shown(R.id.title).getText()));
        fakes.release();
        shown(R.id.stop).performClick();
        untilOwnerReads("Stopped");
        until("the button is idle", () -> shown(R.id.stop) == null);
        assertTrue(system.strokes.isEmpty());
    }

    @Test
    public void theButtonCanBeDraggedButNotOffTheScreen() throws IOException {
        start();
        until("the button shows", () -> shown(R.id.handle) != null);
        View handle = shown(R.id.handle);
        LayoutParams place = (LayoutParams) handle.getRootView().getLayoutParams();
        handle.dispatchTouchEvent(MotionEvent.obtain(0, 0, MotionEvent.ACTION_DOWN, 1000, 5000, 0));
        handle.dispatchTouchEvent(MotionEvent.obtain(0, 0, MotionEvent.ACTION_MOVE, 700, 0, 0));
        handle.dispatchTouchEvent(MotionEvent.obtain(0, 0, MotionEvent.ACTION_UP, 700, 0, 0));
        assertEquals(300, place.x);
        assertEquals(0, place.y);
        assertNull(shown(R.id.box));
    }
}

package dev.tapline;

import static android.view.accessibility.AccessibilityWindowInfo.TYPE_APPLICATION;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.text.InputType;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.inputmethod.EditorInfo;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.annotation.Config;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowAccessibilityInputConnection;
import org.robolectric.util.ReflectionHelpers;

import java.io.IOException;
import java.util.List;

/** Windows and fields as phones really report them. */
public class WindowsTest extends Rig {
    private static final Rect CORNER = new Rect(700, 2000, 1000, 2200);

    private NotesApp notes;

    @Before
    public void openApp() throws IOException {
        start();
        notes = new NotesApp(system);
    }

    @Test
    public void aWindowWithNoTypeAndAFloatingVideoLeaveTheAppInFront() {
        AccessibilityNodeInfo player = NotesApp.node("TextView", "Episode 4", CORNER);
        player.setPackageName("com.example.player");
        AccessibilityWindowInfo video = FakeSystem.window(TYPE_APPLICATION, "", CORNER, player);
        shadowOf(video).setFocused(false);
        shadowOf(video).setPictureInPicture(true);
        AccessibilityWindowInfo sidebar =
                FakeSystem.window(-1, "", new Rect(0, 300, 20, 600), null);
        AccessibilityWindowInfo app = system.windows.get().get(0);
        system.windows = () -> List.of(sidebar, video, app);
        install("com.example.notes");
        fakes.modelReplies(call("open_app", "name", "com.example.notes"));
        run("read my note to me");
        String seen = fakes.requests().get(1);
        assertTrue(seen, seen.contains("Keep 📌") && !seen.contains("did not open"));
    }

    @Test
    @Config(sdk = 36)
    public void enterReachesTheFieldWhenFindFocusGivesItsWrapper() {
        notes.field.setFocused(true);
        notes.field.setHintText("Search");
        system.focus = () -> notes.root;
        fakes.modelReplies(call("input_text", "text", "noodles", "enter", true));
        run("look for noodles in my notes");
        assertTrue(
                shadowOf(notes.field)
                        .getPerformedActions()
                        .contains(AccessibilityAction.ACTION_IME_ENTER.getId()));
    }

    @Test
    @Config(sdk = 36, shadows = FakeSystem.Display.class)
    public void anAppWithAnEmptyTreeIsTypedIntoButNotItsPassword() {
        // Android makes this when it connects a service that has flagInputMethodEditor.
        ReflectionHelpers.setField(
                AccessibilityService.class, driver, "mInputMethod", driver.onCreateInputMethod());
        AccessibilityNodeInfo blank = NotesApp.node("FrameLayout", "", NotesApp.SCREEN);
        system.windows =
                () -> List.of(FakeSystem.window(TYPE_APPLICATION, "", NotesApp.SCREEN, blank));
        assertEquals(1, commitsAfterTyping("com.example.notes", InputType.TYPE_CLASS_TEXT));
        assertEquals(0, commitsAfterTyping("com.example.bank", InputType.TYPE_CLASS_TEXT));
        assertEquals(
                0,
                commitsAfterTyping(
                        "com.example.notes",
                        InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD));
    }

    @Test
    @Config(sdk = 36, shadows = FakeSystem.Display.class)
    public void aSecureScreenGivesWordsAndNotABlackPicture() {
        FakeSystem.Display.secure = true;
        fakes.ownerSays("take a screenshot");
        untilOwnerReads("forbids screenshots");
        assertFalse(fakes.chat().contains("(photo)"));
    }

    private int commitsAfterTyping(String editorsApp, int inputType) {
        EditorInfo editor = new EditorInfo();
        editor.packageName = editorsApp;
        editor.inputType = inputType;
        system.startInput(editor);
        ShadowAccessibilityInputConnection connection =
                Shadow.extract(driver.getInputMethod().getCurrentInputConnection());
        int before = connection.getCommitTextArguments().size();
        fakes.modelReplies(call("input_text", "text", "面条"));
        run("write my lunch down, " + editorsApp + " " + inputType);
        return connection.getCommitTextArguments().size() - before;
    }

    private void run(String order) {
        String summary = "Ended " + order.hashCode();
        fakes.modelReplies(finish(summary));
        fakes.ownerSays(order);
        untilOwnerReads(summary);
    }
}

package dev.tapline;

import static org.robolectric.Shadows.shadowOf;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An app of hand-made nodes, since Android 9 gives a test no trees of real widgets. */
final class NotesApp {
    static final Rect SCREEN = new Rect(0, 0, 1080, 2400);
    static final Rect SAVE = new Rect(100, 1500, 500, 1700);

    /** How many reads will find no root. */
    final AtomicInteger nullRoots = new AtomicInteger();

    final AccessibilityNodeInfo field = node("EditText", "", new Rect(100, 900, 980, 1100));
    final AccessibilityNodeInfo save = node("Button", "Keep 📌", SAVE);
    final AccessibilityNodeInfo title =
            node("TextView", "Notes \0 half \ud83d pair", new Rect(100, 700, 980, 800));
    final AccessibilityNodeInfo root = node("FrameLayout", "", SCREEN);

    NotesApp(FakeSystem system) {
        field.setEditable(true);
        field.setHintText("Note");
        save.setClickable(true);
        shadowOf(field)
                .setOnPerformActionListener(
                        (action, arguments) -> {
                            if (action == AccessibilityNodeInfo.ACTION_SET_TEXT) {
                                field.setText(
                                        arguments.getCharSequence(
                                                AccessibilityNodeInfo
                                                        .ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE));
                            }
                            return true;
                        });
        for (AccessibilityNodeInfo child : List.of(title, field, save)) {
            shadowOf(root).addChild(child);
        }
        system.windows =
                () ->
                        List.of(
                                FakeSystem.window(
                                        AccessibilityWindowInfo.TYPE_APPLICATION,
                                        "Notes",
                                        SCREEN,
                                        nullRoots.getAndDecrement() > 0 ? null : root));
        system.onStroke = stroke -> title.setText("Kept: " + field.getText());
    }

    /** The constructor came with Android 11. */
    @SuppressWarnings("deprecation")
    static AccessibilityNodeInfo node(String kind, String text, Rect bounds) {
        AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain();
        node.setPackageName("com.example.notes");
        node.setClassName("android.widget." + kind);
        node.setText(text);
        node.setBoundsInScreen(bounds);
        node.setEnabled(true);
        node.setVisibleToUser(true);
        shadowOf(node).setRefreshReturnValue(true);
        return node;
    }
}

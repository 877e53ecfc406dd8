package dev.tapline;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.graphics.Rect;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;

import org.json.JSONException;
import org.json.JSONObject;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One read of the screen, packed as {@code crates/android/src/phone/tree.rs} unpacks it. */
final class TreeWalk {
    private static final int FIXED_BYTES = 22;

    /** Our own windows are read too, as the self-test needs. */
    final boolean readsOwn;

    boolean truncated;

    private final long generation;
    private final int maxNodes;
    private final int maxDepth;
    private final int maxBytes;
    private final int maxChars;
    private final long deadline;
    private final Api30 api30 = Sdk.api30().orElse(null);
    private final Api33 api33 = Sdk.api33().orElse(null);
    private final List<AccessibilityNodeInfo> nodes = new ArrayList<>();
    private final Rect bounds = new Rect();
    private ByteBuffer out = ByteBuffer.allocate(1 << 16);

    TreeWalk(JSONObject args) throws JSONException {
        generation = args.getLong("generation");
        readsOwn = args.getBoolean("read_own");
        maxNodes = args.getInt("max_nodes");
        maxDepth = args.getInt("max_depth");
        maxBytes = args.getInt("max_bytes");
        maxChars = args.getInt("max_chars");
        deadline = SystemClock.uptimeMillis() + args.getLong("max_ms");
    }

    /**
     * Of a password, only that there is one leaves its field. A field that shows its hint is empty.
     */
    static CharSequence text(AccessibilityNodeInfo node) {
        CharSequence text =
                node.isShowingHintText() || node.getText() == null ? "" : node.getText();
        return node.isPassword() && text.length() > 0 ? "•" : text;
    }

    /** Returns how many nodes were added. */
    int add(AccessibilityNodeInfo root) {
        int before = nodes.size();
        visit(root, 0);
        return nodes.size() - before;
    }

    AccessibilityNodeInfo find(long wanted, int handle) {
        return wanted == generation && handle >= 0 && handle < nodes.size()
                ? nodes.get(handle)
                : null;
    }

    byte[] bytes() {
        return Arrays.copyOf(out.array(), out.position());
    }

    private void visit(AccessibilityNodeInfo node, int depth) {
        nodes.add(node);
        write(node, depth);
        for (int i = 0, count = node.getChildCount(); i < count; i++) {
            // Each child may be a blocking call into a busy app.
            if (depth >= maxDepth
                    || nodes.size() >= maxNodes
                    || out.position() >= maxBytes
                    || SystemClock.uptimeMillis() > deadline) {
                truncated = true;
                return;
            }
            AccessibilityNodeInfo child = api33 == null ? node.getChild(i) : api33.child(node, i);
            if (child != null && child.isVisibleToUser()) {
                visit(child, depth + 1);
            }
        }
    }

    /** The successor of isChecked came with Android 16. */
    @SuppressWarnings("deprecation")
    private void write(AccessibilityNodeInfo node, int depth) {
        boolean[] states = {
            node.isClickable(),
            node.isLongClickable(),
            node.isEditable(),
            node.isScrollable(),
            node.isCheckable(),
            node.isChecked(),
            node.isSelected(),
            node.isFocusable(),
            node.isFocused(),
            !node.isEnabled(),
            node.isPassword(),
            scrolls(node, AccessibilityAction.ACTION_SCROLL_FORWARD),
            scrolls(node, AccessibilityAction.ACTION_SCROLL_BACKWARD)
        };
        int flags = 0;
        for (int bit = 0; bit < states.length; bit++) {
            flags |= states[bit] ? 1 << bit : 0;
        }
        node.getBoundsInScreen(bounds);
        reserve(FIXED_BYTES);
        out.putShort((short) depth).putShort((short) flags);
        out.putShort((short) Math.max(0, Math.min(node.getDrawingOrder(), Short.MAX_VALUE)));
        out.putInt(bounds.left).putInt(bounds.top).putInt(bounds.right).putInt(bounds.bottom);
        write(node.getClassName());
        write(node.getViewIdResourceName());
        write(text(node));
        write(node.getContentDescription());
        write(node.getHintText());
        write(api30 == null ? null : api30.state(node));
    }

    private static boolean scrolls(AccessibilityNodeInfo node, AccessibilityAction way) {
        return node.isScrollable() && node.getActionList().contains(way);
    }

    private void write(CharSequence value) {
        String text = value == null ? "" : value.toString();
        // Half a surrogate pair, which screens do show, becomes a question mark here.
        byte[] utf8 =
                (text.length() > maxChars ? text.substring(0, maxChars) + "…" : text)
                        .getBytes(UTF_8);
        reserve(Integer.BYTES + utf8.length);
        out.putInt(utf8.length).put(utf8);
    }

    private void reserve(int bytes) {
        if (out.remaining() < bytes) {
            out =
                    ByteBuffer.allocate(2 * out.capacity() + bytes)
                            .put(out.array(), 0, out.position());
        }
    }
}

package dev.tapline;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.os.Bundle;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Reads a display's windows, and acts on the nodes of the latest read. */
final class NodeAccess {
    private final AccessibilityService service;
    private volatile TreeWalk latest;

    NodeAccess(AccessibilityService service) {
        this.service = service;
    }

    JSONObject read(Call call) throws Refusal, JSONException {
        int display = call.args.getInt("display");
        // An app that sends no events would leave Android's cache of its nodes stale.
        Optional<Api33> api33 = Sdk.api33();
        if (api33.isPresent()) {
            api33.get().clearCache(service);
        } else {
            service.setServiceInfo(service.getServiceInfo());
        }
        TreeWalk walk = new TreeWalk(call.args);
        JSONArray windows = new JSONArray();
        Rect bounds = new Rect();
        for (AccessibilityWindowInfo window : windowsOn(display)) {
            window.getBoundsInScreen(bounds);
            AccessibilityNodeInfo root =
                    api33.isPresent() ? api33.get().root(window) : window.getRoot();
            windows.put(
                    describe(root, bounds, walk)
                            .put("id", window.getId())
                            .put("type", window.getType())
                            .put("layer", window.getLayer())
                            .put("active", window.isActive() || window.isFocused())
                            .put("focused", window.isFocused())
                            .put("picture_in_picture", window.isInPictureInPictureMode())
                            .put(
                                    "title",
                                    window.getTitle() == null ? "" : window.getTitle().toString()));
        }
        // Some phones list no windows for a while after the service has connected.
        AccessibilityNodeInfo only =
                windows.length() == 0 && display == Display.DEFAULT_DISPLAY
                        ? service.getRootInActiveWindow()
                        : null;
        if (only != null) {
            only.getBoundsInScreen(bounds);
            windows.put(
                    describe(only, bounds, walk)
                            .put("type", AccessibilityWindowInfo.TYPE_APPLICATION));
        }
        latest = walk;
        call.attachment = walk.bytes();
        return Json.of(
                "size",
                Facts.size(service, display),
                "windows",
                windows,
                "truncated",
                walk.truncated);
    }

    /** Acts on a node or, if none is named, at the input focus; then says how the node stands. */
    JSONObject act(JSONObject args) throws Refusal, JSONException {
        AccessibilityNodeInfo node =
                args.isNull("node")
                        ? focused(args.getString("focused_package"))
                        : named(args.getJSONObject("node"));
        if (node == null || !node.refresh()) {
            throw new Refusal(Refusal.STALE);
        }
        boolean done = perform(node, args);
        node.refresh();
        return Json.of(
                "done",
                done,
                "text",
                TreeWalk.text(node),
                "password",
                node.isPassword(),
                "focused",
                node.isFocused());
    }

    private AccessibilityNodeInfo named(JSONObject name) throws JSONException {
        TreeWalk walk = latest;
        AccessibilityNodeInfo node =
                walk == null ? null : walk.find(name.getLong("generation"), name.getInt("handle"));
        return node == null || isOurs(node) && !walk.readsOwn ? null : node;
    }

    /** Null unless the focus is still in the app that had it at the latest read. */
    private AccessibilityNodeInfo focused(String expectedPackage) {
        AccessibilityNodeInfo node = service.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
        boolean isExpected =
                node != null && expectedPackage.equals(String.valueOf(node.getPackageName()));
        return isExpected && !isOurs(node) ? node : null;
    }

    private List<AccessibilityWindowInfo> windowsOn(int display) throws Refusal {
        List<AccessibilityWindowInfo> windows =
                display == Display.DEFAULT_DISPLAY
                        ? service.getWindows()
                        : Sdk.require(Sdk.api30()).windows(service, display);
        return windows == null ? Collections.emptyList() : windows;
    }

    private JSONObject describe(AccessibilityNodeInfo root, Rect bounds, TreeWalk walk) {
        return Json.of(
                "package", root == null ? null : root.getPackageName(),
                "bounds", Json.rect(bounds),
                "nodes", root == null || isOurs(root) && !walk.readsOwn ? 0 : walk.add(root));
    }

    private boolean isOurs(AccessibilityNodeInfo node) {
        return service.getPackageName().equals(String.valueOf(node.getPackageName()));
    }

    private static boolean perform(AccessibilityNodeInfo node, JSONObject args)
            throws Refusal, JSONException {
        Bundle extras = new Bundle();
        switch (args.getString("action")) {
            case "focus":
                return node.performAction(AccessibilityNodeInfo.ACTION_FOCUS);
            case "click":
                return node.performAction(AccessibilityNodeInfo.ACTION_CLICK);
            case "scroll_forward":
                return node.performAction(AccessibilityNodeInfo.ACTION_SCROLL_FORWARD);
            case "scroll_backward":
                return node.performAction(AccessibilityNodeInfo.ACTION_SCROLL_BACKWARD);
            case "copy":
                return node.performAction(AccessibilityNodeInfo.ACTION_COPY);
            case "paste":
                return node.performAction(AccessibilityNodeInfo.ACTION_PASTE);
            case "enter":
                return Sdk.require(Sdk.api30()).pressEnter(node);
            case "set_text":
                extras.putCharSequence(
                        AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE,
                        args.getString("text"));
                return node.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, extras);
            case "select":
                extras.putInt(
                        AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT,
                        args.getInt("start"));
                extras.putInt(
                        AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT,
                        args.getInt("end"));
                return node.performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, extras);
            default:
                throw new Refusal(Refusal.UNSUPPORTED);
        }
    }
}

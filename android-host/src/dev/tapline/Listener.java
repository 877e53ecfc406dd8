package dev.tapline;

import android.app.Notification;
import android.app.PendingIntent;
import android.app.RemoteInput;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.os.Bundle;
import android.os.Parcelable;
import android.service.notification.NotificationListenerService;
import android.service.notification.StatusBarNotification;
import android.text.TextUtils;
import android.util.Log;

import org.json.JSONArray;
import org.json.JSONObject;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reports other apps' notifications, and answers them inline. */
public final class Listener extends NotificationListenerService {
    static ComponentName name(Context context) {
        return new ComponentName(context, Listener.class);
    }

    static void serve(App app) {
        app.bridge.onQuery(
                "notifications",
                call -> {
                    JSONArray all = new JSONArray();
                    for (StatusBarNotification posted : active(app)) {
                        describe(app, posted, all);
                    }
                    return all;
                });
        app.bridge.onCommand(
                "reply", args -> reply(app, args.optString("key"), args.optString("text")));
    }

    @Override
    public void onListenerConnected() {
        App.of(this).listener = this;
    }

    @Override
    public void onListenerDisconnected() {
        App.of(this).listener = null;
    }

    @Override
    public void onNotificationPosted(StatusBarNotification posted) {
        JSONArray described = new JSONArray();
        describe(this, posted, described);
        App.of(this).bridge.report("notified", "posted", described);
    }

    private static StatusBarNotification[] active(App app) throws Refusal {
        Listener connected = app.listener;
        StatusBarNotification[] all = connected == null ? null : connected.getActiveNotifications();
        if (all == null) {
            throw new Refusal(Refusal.LISTENER_OFF);
        }
        return all;
    }

    /** The notification is looked up afresh, since its app replaces the action with each update. */
    private static void reply(App app, String key, String text) throws Refusal {
        for (StatusBarNotification posted : active(app)) {
            Notification.Action action =
                    posted.getKey().equals(key) ? replyAction(posted.getNotification()) : null;
            if (action != null) {
                Bundle results = new Bundle();
                results.putCharSequence(freeInput(action).getResultKey(), text);
                Intent filled = new Intent();
                RemoteInput.addResultsToIntent(action.getRemoteInputs(), filled, results);
                try {
                    action.actionIntent.send(app, 0, filled);
                    return;
                } catch (PendingIntent.CanceledException withdrawn) {
                    break;
                }
            }
        }
        throw new Refusal(Refusal.STALE);
    }

    /** Some messengers offer their reply to watches only. */
    private static Notification.Action replyAction(Notification notification) {
        List<Notification.Action> actions = new ArrayList<>();
        if (notification.actions != null) {
            actions.addAll(Arrays.asList(notification.actions));
        }
        actions.addAll(new Notification.WearableExtender(notification).getActions());
        for (Notification.Action action : actions) {
            if (action.actionIntent != null && freeInput(action) != null) {
                return action;
            }
        }
        return null;
    }

    private static RemoteInput freeInput(Notification.Action action) {
        RemoteInput[] inputs = action.getRemoteInputs();
        return inputs == null
                ? null
                : Arrays.stream(inputs)
                        .filter(RemoteInput::getAllowFreeFormInput)
                        .findFirst()
                        .orElse(null);
    }

    /** Another app's extras can throw when they are read, which must not end this process. */
    private static void describe(Context context, StatusBarNotification posted, JSONArray into) {
        try {
            Notification notification = posted.getNotification();
            Bundle extras = notification.extras;
            CharSequence[] lines = extras.getCharSequenceArray(Notification.EXTRA_TEXT_LINES);
            JSONObject described =
                    Json.of(
                            "key", posted.getKey(),
                            "package", posted.getPackageName(),
                            "app", label(context, posted.getPackageName()),
                            "title", extras.getCharSequence(Notification.EXTRA_TITLE),
                            "conversation",
                                    extras.getCharSequence(Notification.EXTRA_CONVERSATION_TITLE),
                            "text", extras.getCharSequence(Notification.EXTRA_TEXT),
                            "big_text", extras.getCharSequence(Notification.EXTRA_BIG_TEXT),
                            "lines", lines == null ? null : TextUtils.join("\n", lines),
                            "at", notification.when / 1000,
                            "posted_ms", posted.getPostTime(),
                            "messages", messages(extras),
                            "own_name", extras.getCharSequence("android.selfDisplayName"),
                            "can_reply", replyAction(notification) != null,
                            "ongoing", posted.isOngoing(),
                            "summary", (notification.flags & Notification.FLAG_GROUP_SUMMARY) != 0);
            into.put(described);
        } catch (RuntimeException unreadable) {
            Log.w(App.TAG, "A notification could not be read", unreadable);
        }
    }

    /** The method that unpacks these needs API 30, and the typed getter 33. */
    @SuppressWarnings("deprecation")
    private static JSONArray messages(Bundle extras) {
        JSONArray messages = new JSONArray();
        Parcelable[] packed = extras.getParcelableArray(Notification.EXTRA_MESSAGES);
        for (Parcelable one : packed == null ? new Parcelable[0] : packed) {
            Bundle message = (Bundle) one;
            messages.put(
                    Json.of(
                            "sender", message.getCharSequence("sender"),
                            "text", message.getCharSequence("text"),
                            "at", message.getLong("time") / 1000));
        }
        return messages;
    }

    private static CharSequence label(Context context, String name) {
        PackageManager packages = context.getPackageManager();
        try {
            return packages.getApplicationInfo(name, 0).loadLabel(packages);
        } catch (PackageManager.NameNotFoundException hidden) {
            return name;
        }
    }
}

package dev.tapline;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.content.Context;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Our own notifications. */
final class Notifications {
    static final int STATUS_ID = 1;
    static final int NOTICE_ID = 2;

    private static final String STATUS = "status";
    private static final String QUIET = "quiet";
    private static final String LOUD = "loud";

    private final App app;
    private final NotificationManager manager;

    Notifications(App app) {
        this.app = app;
        manager = app.getSystemService(NotificationManager.class);
        manager.createNotificationChannel(
                channel(STATUS, R.string.channel_status, NotificationManager.IMPORTANCE_LOW));
        manager.createNotificationChannel(
                channel(QUIET, R.string.channel_quiet, NotificationManager.IMPORTANCE_LOW));
        manager.createNotificationChannel(
                channel(LOUD, R.string.channel_loud, NotificationManager.IMPORTANCE_HIGH));
    }

    /** What the service shows until the core has something to say. */
    static Notification status(Context context) {
        return begin(context, STATUS, "/")
                .setOngoing(true)
                .setContentTitle(context.getString(R.string.running))
                .build();
    }

    void serve(Bridge bridge) {
        bridge.onCommand(
                "status",
                args -> manager.notify(STATUS_ID, build(STATUS, args).setOngoing(true).build()));
        bridge.onCommand(
                "notify",
                args ->
                        manager.notify(
                                args.getString("tag"),
                                NOTICE_ID,
                                build(args.getBoolean("loud") ? LOUD : QUIET, args)
                                        .setAutoCancel(true)
                                        .setShowWhen(true)
                                        .build()));
        bridge.onCommand("withdraw", args -> manager.cancel(args.getString("tag"), NOTICE_ID));
    }

    private NotificationChannel channel(String id, int name, int importance) {
        NotificationChannel channel = new NotificationChannel(id, app.getString(name), importance);
        channel.enableVibration(LOUD.equals(id));
        channel.setShowBadge(!STATUS.equals(id));
        return channel;
    }

    private static Notification.Builder begin(Context context, String channel, String page) {
        return new Notification.Builder(context, channel)
                .setSmallIcon(R.drawable.mark)
                .setColor(context.getColor(R.color.brand))
                .setContentIntent(ConsoleActivity.opening(context, page));
    }

    private Notification.Builder build(String channel, JSONObject args) throws JSONException {
        Notification.Builder notice =
                begin(app, channel, args.getString("page"))
                        .setContentTitle(args.getString("title"))
                        .setContentText(args.getString("text"))
                        .setStyle(new Notification.BigTextStyle().bigText(args.getString("text")));
        if (args.has("grant")) {
            notice.setContentIntent(new Permissions(app).opening(args.getString("grant")));
        }
        JSONArray choices = args.getJSONArray("choices");
        for (int i = 0; i < choices.length(); i++) {
            JSONObject choice = choices.getJSONObject(i);
            Notification.Action.Builder button =
                    new Notification.Action.Builder(
                            null,
                            choice.getString("label"),
                            Receiver.button(app, args.getString("tag"), choice.getString("reply")));
            // Anyone may stop a task, but a choice speaks for the owner.
            if (!STATUS.equals(channel)) {
                Sdk.api31().ifPresent(api -> api.requireUnlock(button));
            }
            notice.addAction(button.build());
        }
        return notice;
    }
}

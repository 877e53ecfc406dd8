package dev.tapline;

import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.net.Uri;

/** Boot, an update, the alarm and notification buttons. Each also restarts a core that has died. */
public final class Receiver extends BroadcastReceiver {
    private static final String BUTTON = "button";
    private static final int FLAGS =
            PendingIntent.FLAG_IMMUTABLE | PendingIntent.FLAG_UPDATE_CURRENT;

    static PendingIntent alarm(Context context) {
        return PendingIntent.getBroadcast(context, 0, new Intent(context, Receiver.class), FLAGS);
    }

    /** Intents that differ only in their extras count as one, so the details go in the data. */
    static PendingIntent button(Context context, String tag, String reply) {
        Intent intent =
                new Intent(BUTTON, Uri.fromParts(BUTTON, reply, tag), context, Receiver.class);
        return PendingIntent.getBroadcast(
                context, 0, intent.addFlags(Intent.FLAG_RECEIVER_FOREGROUND), FLAGS);
    }

    @Override
    public void onReceive(Context context, Intent intent) {
        App app = App.of(context);
        GatewayService.start(context);
        if (BUTTON.equals(intent.getAction())) {
            app.power.holdForButton();
            Uri button = intent.getData();
            context.getSystemService(NotificationManager.class)
                    .cancel(button.getFragment(), Notifications.NOTICE_ID);
            app.startCoreAndReport("order", "text", button.getSchemeSpecificPart());
        } else {
            app.power.holdUntilAlarmIsHandled();
            app.startCoreAndReport("alarm");
        }
    }
}

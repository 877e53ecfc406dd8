package dev.tapline;

import static dev.tapline.Fakes.call;
import static dev.tapline.Fakes.finish;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.Manifest;
import android.app.Activity;
import android.app.KeyguardManager;
import android.app.Notification;
import android.app.PendingIntent;
import android.app.Person;
import android.app.RemoteInput;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.BatteryManager;
import android.service.notification.StatusBarNotification;
import android.telephony.SmsManager;

import org.junit.Before;
import org.junit.Test;
import org.robolectric.Robolectric;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Notifications, replies, SMS and senses, from the owner's chat to Android and back. */
public class SensesTest extends Rig {
    private int approved;

    @Before
    public void switchOn() throws IOException {
        start(
                "countdown_seconds = 0",
                "[tools]",
                "read_notifications = true",
                "reply_to_notification = true",
                "send_sms = true",
                "senses = true");
        new NotesApp(system);
    }

    @Test
    public void aConversationIsReadForwardedAndAnswered() {
        fakes.ownerSays("#read_notifications");
        untilOwnerReads("may not read notifications");
        Listener listener = Robolectric.buildService(Listener.class).create().get();
        listener.onListenerConnected();
        fakes.ownerSays("when a notification contains \"饺子\", forward it");
        approve();
        untilOwnerReads("Scheduled:");

        List<String> replies = new ArrayList<>();
        app.registerReceiver(
                new BroadcastReceiver() {
                    @Override
                    public void onReceive(Context context, Intent intent) {
                        replies.add(RemoteInput.getResultsFromIntent(intent).getString("answer"));
                    }
                },
                new IntentFilter("answered"),
                Context.RECEIVER_NOT_EXPORTED);
        shadowOf(listener).addActiveNotification(app.getPackageName(), 1, chat("our own 饺子"));
        shadowOf(listener).addActiveNotification("com.whatsapp", 2, chat("饺子 tonight?"));
        for (StatusBarNotification posted : listener.getActiveNotifications()) {
            listener.onNotificationPosted(posted);
        }
        untilOwnerReads("Mom: 饺子 tonight?");

        fakes.modelReplies(call("read_notifications"));
        fakes.modelReplies(call("reply_to_notification", "to", "Family", "text", "好 👍"));
        fakes.modelReplies(finish("told them"));
        fakes.ownerSays("tell the family yes");
        untilOwnerReads("好 👍");
        assertTrue(replies.isEmpty());
        approve();
        untilOwnerReads("told them");
        assertEquals(List.of("好 👍"), replies);
        String told = String.join("\n", fakes.requests());
        assertTrue(told, told.contains("饺子 tonight?") && told.contains("owner: "));
        assertFalse((told + fakes.chat()).contains("our own"));
    }

    @Test
    public void anSmsCountsAsSentOnlyOnceEveryPartHasGone() {
        String text = "on my way ".repeat(9).trim();
        String order = "#send_sms number=5550100 text=\"" + text + "\"";
        fakes.ownerSays(order);
        approve();
        untilOwnerReads("may not send SMS");

        shadowOf(app).grantPermissions(Manifest.permission.SEND_SMS);
        for (int second : new int[] {SmsManager.RESULT_ERROR_NO_SERVICE, Activity.RESULT_OK}) {
            FakeRadio.SENT.clear();
            FakeRadio.RECEIPTS.clear();
            fakes.ownerSays(order);
            approve();
            until("both parts are handed over", () -> FakeRadio.RECEIPTS.size() == 2);
            assertEquals(List.of("5550100: " + text), FakeRadio.SENT);
            answer(FakeRadio.RECEIPTS.get(0), Activity.RESULT_OK);
            answer(FakeRadio.RECEIPTS.get(1), second);
            untilOwnerReads(second == Activity.RESULT_OK ? "Done ·" : "Only 1 of 2 parts");
        }
    }

    @Test
    public void theBatteryIsReadAndSetsOffATrigger() {
        shadowOf(app.getSystemService(KeyguardManager.class)).setIsDeviceSecure(true);
        fakes.ownerSays("when the battery is low, tell me");
        approve();
        untilOwnerReads("Scheduled:");
        app.sendBroadcast(
                new Intent(Intent.ACTION_BATTERY_CHANGED)
                        .putExtra(BatteryManager.EXTRA_LEVEL, 30)
                        .putExtra(BatteryManager.EXTRA_SCALE, 200));
        untilOwnerReads("The battery is at 15%");

        fakes.modelReplies(call("senses", "sensors", true));
        fakes.modelReplies(finish("all read"));
        fakes.ownerSays("how is the phone?");
        untilOwnerReads("all read");
        String told = fakes.requests().get(1).replace("\\", "");
        assertTrue(told, told.contains("\"percent\":15") && told.contains("\"has_pin\":true"));
    }

    private void approve() {
        approved++;
        until("the owner is asked", () -> fakes.chat().split("/approve ").length > approved);
        fakes.ownerSays("/approve " + fakes.chat().split("/approve ")[approved].substring(0, 6));
    }

    /** The system sends a pending broadcast in order, with the code as its result. */
    private void answer(PendingIntent receipt, int code) {
        app.sendOrderedBroadcast(
                shadowOf(receipt).getSavedIntent(), null, null, null, code, null, null);
        tick();
    }

    private Notification chat(String text) {
        Person me = new Person.Builder().setName("Me").build();
        Intent answered = new Intent("answered").setPackage(app.getPackageName());
        PendingIntent reply =
                PendingIntent.getBroadcast(app, 0, answered, PendingIntent.FLAG_MUTABLE);
        // Robolectric has a clock of its own, and a trigger takes only messages newer than itself.
        long now = java.time.Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();
        return new Notification.Builder(app, "chats")
                .setSmallIcon(R.drawable.mark)
                .setStyle(
                        new Notification.MessagingStyle(me)
                                .setConversationTitle("Family")
                                .setGroupConversation(true)
                                .addMessage("dinner?", now, me)
                                .addMessage(text, now, new Person.Builder().setName("Mom").build()))
                .addAction(
                        new Notification.Action.Builder(null, "Reply", reply)
                                .addRemoteInput(new RemoteInput.Builder("answer").build())
                                .build())
                .build();
    }
}

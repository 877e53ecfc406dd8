package dev.tapline;

import android.Manifest;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.PackageManager;
import android.telephony.SmsManager;
import android.telephony.SubscriptionManager;

import org.json.JSONArray;
import org.json.JSONObject;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Sends an SMS. Only the intent that comes back for each part tells whether it went. */
final class Sms {
    private final App app;

    Sms(App app) {
        this.app = app;
    }

    void serve(Bridge bridge) {
        bridge.onQuery(
                "send_sms",
                call ->
                        send(
                                call.args.getString("number"),
                                call.args.getString("text"),
                                call.args.getLong("wait_ms")));
    }

    private JSONObject send(String number, String text, long waitMs)
            throws Refusal, InterruptedException {
        if (app.checkSelfPermission(Manifest.permission.SEND_SMS)
                != PackageManager.PERMISSION_GRANTED) {
            throw new Refusal(Refusal.SMS_OFF);
        }
        SmsManager manager = manager();
        ArrayList<String> parts = manager.divideMessage(text);
        List<Integer> results = new CopyOnWriteArrayList<>();
        CountDownLatch open = new CountDownLatch(parts.size());
        BroadcastReceiver receiver =
                new BroadcastReceiver() {
                    @Override
                    public void onReceive(Context context, Intent intent) {
                        results.add(getResultCode());
                        open.countDown();
                    }
                };
        // Unguessable, since before Android 13 any app may send to this receiver.
        Intent sent =
                new Intent("dev.tapline." + UUID.randomUUID()).setPackage(app.getPackageName());
        ArrayList<PendingIntent> receipts = new ArrayList<>();
        for (int part = 0; part < parts.size(); part++) {
            receipts.add(PendingIntent.getBroadcast(app, part, sent, PendingIntent.FLAG_IMMUTABLE));
        }
        app.registerReceiver(
                receiver, new IntentFilter(sent.getAction()), Context.RECEIVER_NOT_EXPORTED);
        try {
            manager.sendMultipartTextMessage(number, null, parts, receipts, null);
            open.await(waitMs, TimeUnit.MILLISECONDS);
        } finally {
            app.unregisterReceiver(receiver);
        }
        return Json.of("parts", parts.size(), "results", new JSONArray(results));
    }

    /** With two SIMs and none chosen for SMS, the default manager fails. Its successor needs 31. */
    @SuppressWarnings("deprecation")
    private static SmsManager manager() {
        int none = SubscriptionManager.INVALID_SUBSCRIPTION_ID;
        int usual = SubscriptionManager.getDefaultSubscriptionId();
        return SubscriptionManager.getDefaultSmsSubscriptionId() == none && usual != none
                ? SmsManager.getSmsManagerForSubscriptionId(usual)
                : SmsManager.getDefault();
    }
}

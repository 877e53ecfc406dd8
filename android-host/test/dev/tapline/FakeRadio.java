package dev.tapline;

import android.app.PendingIntent;
import android.telephony.SmsManager;

import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes an SMS and says nothing, as the real one does until the network has answered. */
@Implements(SmsManager.class)
public class FakeRadio {
    static final List<String> SENT = new CopyOnWriteArrayList<>();
    static final List<PendingIntent> RECEIPTS = new CopyOnWriteArrayList<>();
    private static final int PART = 67;

    @Implementation
    protected ArrayList<String> divideMessage(String text) {
        ArrayList<String> parts = new ArrayList<>();
        for (int at = 0; at < text.length(); at += PART) {
            parts.add(text.substring(at, Math.min(text.length(), at + PART)));
        }
        return parts;
    }

    @Implementation
    protected void sendMultipartTextMessage(
            String number,
            String centre,
            ArrayList<String> parts,
            ArrayList<PendingIntent> sent,
            ArrayList<PendingIntent> delivered) {
        SENT.add(number + ": " + String.join("", parts));
        RECEIPTS.addAll(sent);
    }
}

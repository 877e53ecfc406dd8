package dev.tapline;

import android.Manifest;
import android.app.Activity;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.provider.Settings;
import android.view.View;
import android.widget.TextView;

import org.json.JSONObject;

/**
 * A card over the current app while a task is spoken. Android lends a visible app its microphone.
 */
public final class ListenActivity extends Activity {
    private boolean asking;

    static void open(Context context) {
        context.startActivity(
                new Intent(context, ListenActivity.class).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
    }

    static boolean isAssistant(Context context) {
        return Sdk.api30()
                .map(api -> api.isAssistant(context))
                .orElseGet(
                        () ->
                                String.valueOf(
                                                Settings.Secure.getString(
                                                        context.getContentResolver(), "assistant"))
                                        .startsWith(context.getPackageName() + "/"));
    }

    static void serve(App app) {
        app.bridge.onCommand(
                "listening",
                args -> {
                    if (app.listening != null) {
                        app.listening.show(args);
                    }
                });
        app.bridge.onCommand(
                "listened",
                args -> {
                    if (app.listening != null) {
                        app.listening.finish();
                    }
                });
    }

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        // Any app can start the assistant's alias and then play an order, so it works only once
        // chosen.
        if (!ListenActivity.class.getName().equals(getIntent().getComponent().getClassName())
                && !isAssistant(this)) {
            finish();
            return;
        }
        setContentView(R.layout.listen);
        findViewById(R.id.frame).setOnClickListener(outside -> finish());
        findViewById(R.id.card).setOnClickListener(card -> report("done"));
        GatewayService.start(this);
        asking = !Microphone.isAllowed(this);
        if (asking) {
            requestPermissions(new String[] {Manifest.permission.RECORD_AUDIO}, 0);
        }
    }

    /** After a refusal, the core says what to do. */
    @Override
    public void onRequestPermissionsResult(int request, String[] permissions, int[] results) {
        asking = false;
    }

    @Override
    protected void onResume() {
        super.onResume();
        if (!asking) {
            App.of(this).listening = this;
            report("open");
        }
    }

    @Override
    protected void onPause() {
        if (App.of(this).listening == this) {
            App.of(this).listening = null;
            report("gone");
            finish();
        }
        super.onPause();
    }

    private void report(String state) {
        App.of(this).startCoreAndReport("listen", "card", state);
    }

    private void show(JSONObject news) {
        if (news.has("loudness")) {
            View orb = findViewById(R.id.microphone);
            float size = 1 + (float) news.optDouble("loudness") / 4;
            orb.setScaleX(size);
            orb.setScaleY(size);
        } else if (news.has("title")) {
            this.<TextView>findViewById(R.id.title).setText(news.optString("title"));
        } else {
            this.<TextView>findViewById(R.id.text).setText(news.optString("text"));
        }
    }
}

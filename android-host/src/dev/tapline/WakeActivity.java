package dev.tapline;

import android.app.Activity;
import android.app.KeyguardManager;
import android.os.Bundle;
import android.os.Handler;

/**
 * An invisible activity, since only an activity may turn the screen on, and clear a swipe lock or
 * raise the PIN pad.
 */
public final class WakeActivity extends Activity {
    /** It must never be left lying over the lock screen, whatever the system does. */
    static final String LONGEST_MS = "longest_ms";

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setShowWhenLocked(true);
        setTurnScreenOn(true);
        new Handler(getMainLooper())
                .postDelayed(this::finish, getIntent().getLongExtra(LONGEST_MS, 0));
    }

    @Override
    protected void onResume() {
        super.onResume();
        getSystemService(KeyguardManager.class)
                .requestDismissKeyguard(
                        this,
                        new KeyguardManager.KeyguardDismissCallback() {
                            @Override
                            public void onDismissSucceeded() {
                                finish();
                            }

                            @Override
                            public void onDismissCancelled() {
                                finish();
                            }

                            @Override
                            public void onDismissError() {
                                finish();
                            }
                        });
    }

    @Override
    protected void onDestroy() {
        super.onDestroy();
        App.of(this).bridge.report("woken");
    }
}

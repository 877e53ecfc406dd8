package dev.tapline;

import android.app.Activity;
import android.os.Bundle;
import android.widget.ArrayAdapter;
import android.widget.EditText;
import android.widget.ListView;

/** What "Test this phone" taps, types into and scrolls, so that nothing of the owner's changes. */
public final class SelfTestActivity extends Activity {
    private static final int ROWS = 100;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setContentView(R.layout.self_test);
        Sdk.api30().ifPresent(api -> api.padByInsets(findViewById(R.id.frame)));
        // A keyboard would cover the list.
        this.<EditText>findViewById(R.id.test_field).setShowSoftInputOnFocus(false);
        ArrayAdapter<Integer> rows = new ArrayAdapter<>(this, android.R.layout.simple_list_item_1);
        for (int row = 1; row <= ROWS; row++) {
            rows.add(row);
        }
        this.<ListView>findViewById(R.id.test_list).setAdapter(rows);
    }
}

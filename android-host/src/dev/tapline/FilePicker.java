package dev.tapline;

import android.app.Activity;
import android.content.ActivityNotFoundException;
import android.content.ContentResolver;
import android.content.Intent;
import android.net.Uri;
import android.webkit.ValueCallback;
import android.webkit.WebChromeClient;
import android.webkit.WebView;
import android.widget.Toast;

/** Answers the page's file inputs. Without any such client, its confirm() would be refused too. */
final class FilePicker extends WebChromeClient {
    static final int REQUEST = 1;

    private final Activity activity;
    private ValueCallback<Uri[]> waiting;

    FilePicker(Activity activity) {
        this.activity = activity;
    }

    @Override
    public boolean onShowFileChooser(
            WebView view, ValueCallback<Uri[]> callback, FileChooserParams params) {
        finish(null);
        waiting = callback;
        // Any type: Android knows none for the endings of scripts, and would grey them out.
        Intent pick =
                new Intent(Intent.ACTION_GET_CONTENT)
                        .addCategory(Intent.CATEGORY_OPENABLE)
                        .setType("*/*");
        try {
            activity.startActivityForResult(pick, REQUEST);
        } catch (ActivityNotFoundException none) {
            Toast.makeText(activity, R.string.no_picker, Toast.LENGTH_LONG).show();
            finish(null);
        }
        return true;
    }

    /** With null if nothing was picked. A WebView opens no other picker until it has an answer. */
    void finish(Uri picked) {
        // A file: address from another app could name one of our private files.
        boolean usable =
                picked != null && ContentResolver.SCHEME_CONTENT.equals(picked.getScheme());
        if (waiting != null) {
            waiting.onReceiveValue(usable ? new Uri[] {picked} : null);
        }
        waiting = null;
    }
}

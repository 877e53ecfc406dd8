package dev.tapline;

import android.app.Activity;
import android.app.DownloadManager;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.net.Uri;
import android.os.Environment;
import android.util.Log;
import android.webkit.DownloadListener;
import android.webkit.RenderProcessGoneDetail;
import android.webkit.URLUtil;
import android.webkit.WebResourceRequest;
import android.webkit.WebResourceResponse;
import android.webkit.WebView;
import android.webkit.WebViewClient;
import android.widget.Toast;

import java.util.Collections;

/** Keeps the WebView on the console. A link that the owner taps opens in the browser. */
final class ConsoleWebClient extends WebViewClient implements DownloadListener {
    private final Activity activity;
    private final Uri console;

    ConsoleWebClient(Activity activity, Uri console) {
        this.activity = activity;
        this.console = console;
    }

    @Override
    public boolean shouldOverrideUrlLoading(WebView view, WebResourceRequest request) {
        Uri url = request.getUrl();
        if (isConsole(url)) {
            return false;
        }
        if (request.hasGesture() && "https".equals(url.getScheme())) {
            try {
                activity.startActivity(
                        new Intent(Intent.ACTION_VIEW, url).addCategory(Intent.CATEGORY_BROWSABLE));
            } catch (ActivityNotFoundException noBrowser) {
                Log.w(App.TAG, "There is no browser", noBrowser);
            }
        }
        return true;
    }

    @Override
    public WebResourceResponse shouldInterceptRequest(WebView view, WebResourceRequest request) {
        if (isConsole(request.getUrl()) || "data".equals(request.getUrl().getScheme())) {
            return null;
        }
        return new WebResourceResponse(
                "text/plain", "utf-8", 403, "Forbidden", Collections.emptyMap(), null);
    }

    /** A WebView saves nothing by itself, so the console's exports would go nowhere. */
    @Override
    public void onDownloadStart(
            String url, String agent, String disposition, String type, long length) {
        if (!isConsole(Uri.parse(url))) {
            return;
        }
        DownloadManager.Request download =
                new DownloadManager.Request(Uri.parse(url))
                        .setNotificationVisibility(
                                DownloadManager.Request.VISIBILITY_VISIBLE_NOTIFY_COMPLETED);
        try {
            download.setDestinationInExternalPublicDir(
                    Environment.DIRECTORY_DOWNLOADS, URLUtil.guessFileName(url, disposition, type));
            activity.getSystemService(DownloadManager.class).enqueue(download);
        } catch (SecurityException | IllegalStateException | IllegalArgumentException refused) {
            Log.w(App.TAG, "A download was refused", refused);
            Toast.makeText(activity, R.string.not_saved, Toast.LENGTH_LONG).show();
        }
    }

    /** Left unhandled, the end of the page's process would end ours too. */
    @Override
    public boolean onRenderProcessGone(WebView view, RenderProcessGoneDetail detail) {
        activity.finish();
        return true;
    }

    private boolean isConsole(Uri url) {
        return console.getScheme().equals(url.getScheme())
                && console.getEncodedAuthority().equals(url.getEncodedAuthority());
    }
}

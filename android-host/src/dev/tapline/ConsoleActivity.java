package dev.tapline;

import android.app.Activity;
import android.app.PendingIntent;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.graphics.Color;
import android.net.Uri;
import android.os.Bundle;
import android.view.View;
import android.webkit.WebSettings;
import android.webkit.WebView;
import android.widget.TextView;

import org.json.JSONObject;

/** The app: the console in a WebView. */
public final class ConsoleActivity extends Activity {
    private static final String PAGE = "page";

    private final FilePicker filePicker = new FilePicker(this);
    private WebView web;
    private Runnable ifNoDialog;

    static PendingIntent opening(Context context, String page) {
        Intent intent =
                new Intent(
                        Intent.ACTION_MAIN,
                        Uri.fromParts(PAGE, page, null),
                        context,
                        ConsoleActivity.class);
        return PendingIntent.getActivity(context, 0, intent, PendingIntent.FLAG_IMMUTABLE);
    }

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        setContentView(R.layout.console);
        Sdk.api30().ifPresent(api -> api.padByInsets(findViewById(R.id.frame)));
        Sdk.api33().ifPresent(api -> api.onBack(this, this::back));
        web = findViewById(R.id.web);
        web.setBackgroundColor(Color.TRANSPARENT);
        web.setWebChromeClient(filePicker);
        WebSettings settings = web.getSettings();
        settings.setJavaScriptEnabled(true);
        settings.setDomStorageEnabled(true);
        settings.setAllowFileAccess(false);
        settings.setAllowContentAccess(false);
        // By this the core knows to lend the page the phone's own microphone and voice.
        settings.setUserAgentString(settings.getUserAgentString() + " TaplineApp");
        App.of(this).console = this;
        open(getIntent());
    }

    @Override
    protected void onNewIntent(Intent intent) {
        if (intent.getData() != null || web.getUrl() == null) {
            open(intent);
        }
    }

    @Override
    protected void onStart() {
        super.onStart();
        if (App.of(this).backgroundMicrophone) {
            GatewayService.startAgain(this);
        } else {
            GatewayService.start(this);
        }
    }

    @Override
    protected void onResume() {
        super.onResume();
        web.onResume();
        App.of(this).bridge.report("facts_changed");
    }

    @Override
    protected void onPause() {
        web.onPause();
        super.onPause();
    }

    @Override
    protected void onDestroy() {
        if (App.of(this).console == this) {
            App.of(this).console = null;
        }
        web.destroy();
        super.onDestroy();
    }

    /** Before Android 13 this is the only word of a back press. */
    @Override
    @SuppressWarnings("deprecation")
    public void onBackPressed() {
        back();
    }

    @Override
    public void onRequestPermissionsResult(int request, String[] permissions, int[] results) {
        // After two refusals Android answers by itself, and only its settings can change that.
        if (results.length > 0
                && results[0] != PackageManager.PERMISSION_GRANTED
                && !shouldShowRequestPermissionRationale(permissions[0])
                && ifNoDialog != null) {
            ifNoDialog.run();
        }
    }

    @Override
    protected void onActivityResult(int request, int result, Intent data) {
        if (request == FilePicker.REQUEST) {
            filePicker.finish(result == RESULT_OK && data != null ? data.getData() : null);
        }
    }

    void askFor(String[] permissions, Runnable otherwise) {
        ifNoDialog = otherwise;
        requestPermissions(permissions, 0);
    }

    /** The core's answer to "console_wanted": a signed-in address, or why there is none. */
    void show(JSONObject args) {
        boolean served = args.has("url");
        this.<TextView>findViewById(R.id.text).setText(args.optString("problem"));
        View share = findViewById(R.id.share);
        share.setVisibility(args.has("report") ? View.VISIBLE : View.GONE);
        share.setOnClickListener(view -> Apps.share(this, args.optString("report")));
        web.setVisibility(served ? View.VISIBLE : View.GONE);
        if (served) {
            ConsoleWebClient client = new ConsoleWebClient(this, Uri.parse(args.optString("url")));
            web.setWebViewClient(client);
            web.setDownloadListener(client);
            web.loadUrl(args.optString("url"));
            web.requestFocus();
        }
    }

    private void open(Intent intent) {
        Uri page = intent.getData();
        App.of(this)
                .startCoreAndReport(
                        "console_wanted", PAGE, page == null ? "" : page.getSchemeSpecificPart());
    }

    private void back() {
        if (web.canGoBack()) {
            web.goBack();
        } else {
            finish();
        }
    }
}

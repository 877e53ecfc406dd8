package dev.tapline;

import android.app.ActivityOptions;
import android.content.ActivityNotFoundException;
import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.net.Uri;

import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** What needs no accessibility service: other apps and the clipboard. */
final class Apps {
    private final App app;
    private final PackageManager packages;

    Apps(App app) {
        this.app = app;
        packages = app.getPackageManager();
    }

    void serve(Bridge bridge) {
        bridge.onQuery("apps", call -> list());
        bridge.onQuery("app_version", call -> version(call.args.getString("package")));
        bridge.onCommand(
                "launch",
                args -> {
                    Intent intent = packages.getLaunchIntentForPackage(args.getString("package"));
                    start(
                            intent != null
                                    ? intent
                                    : packages.getLeanbackLaunchIntentForPackage(
                                            args.getString("package")),
                            args);
                });
        // As a browser would: only activities that expect links from strangers.
        bridge.onCommand(
                "open_url",
                args ->
                        start(
                                new Intent(Intent.ACTION_VIEW, Uri.parse(args.getString("url")))
                                        .addCategory(Intent.CATEGORY_BROWSABLE),
                                args));
        bridge.onQuery("handler", call -> handler(Intents.of(call.args.getJSONObject("intent"))));
        bridge.onCommand("start", args -> start(Intents.of(args.getJSONObject("intent")), args));
        bridge.onCommand("share", args -> share(app, args.getString("text")));
        bridge.onCommand(
                "open_test_screen",
                args ->
                        app.startActivity(
                                new Intent(app, SelfTestActivity.class)
                                        .addFlags(Intent.FLAG_ACTIVITY_NEW_TASK)));
        bridge.onCommand(
                "clipboard",
                args ->
                        app.getSystemService(ClipboardManager.class)
                                .setPrimaryClip(ClipData.newPlainText("", args.getString("text"))));
    }

    static void share(Context context, String text) {
        Intent send =
                new Intent(Intent.ACTION_SEND)
                        .setType("text/plain")
                        .putExtra(Intent.EXTRA_TEXT, text);
        context.startActivity(
                Intent.createChooser(send, null).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
    }

    /** Null if no app takes it. */
    private String handler(Intent intent) {
        ResolveInfo found = packages.resolveActivity(intent, PackageManager.MATCH_DEFAULT_ONLY);
        return found == null ? null : found.activityInfo.packageName;
    }

    /** Null for a package that is not installed, or that Android hides from us. */
    private String version(String name) {
        try {
            return Long.toString(packages.getPackageInfo(name, 0).lastUpdateTime);
        } catch (PackageManager.NameNotFoundException unknown) {
            return null;
        }
    }

    private JSONArray list() {
        JSONArray apps = new JSONArray();
        for (String category :
                new String[] {Intent.CATEGORY_LAUNCHER, Intent.CATEGORY_LEANBACK_LAUNCHER}) {
            for (ResolveInfo found :
                    packages.queryIntentActivities(
                            new Intent(Intent.ACTION_MAIN).addCategory(category), 0)) {
                apps.put(
                        Json.of(
                                "label",
                                found.loadLabel(packages),
                                "package",
                                found.activityInfo.packageName));
            }
        }
        return apps;
    }

    private void start(Intent intent, JSONObject args) throws Refusal, JSONException {
        // Without the bound service, Android drops a start from the background and says nothing.
        DriverService driver = app.requireDriver();
        if (intent == null) {
            throw new Refusal(Refusal.NO_APP);
        }
        try {
            driver.startActivity(
                    intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK),
                    ActivityOptions.makeBasic()
                            .setLaunchDisplayId(args.getInt("display"))
                            .toBundle());
        } catch (ActivityNotFoundException none) {
            throw new Refusal(Refusal.NO_APP);
        }
    }
}

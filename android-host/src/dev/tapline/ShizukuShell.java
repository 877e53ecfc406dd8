package dev.tapline;

import android.content.ComponentName;
import android.content.Intent;
import android.content.ServiceConnection;
import android.content.pm.PackageManager;
import android.os.IBinder;
import android.os.Parcel;
import android.os.ParcelFileDescriptor;

import org.json.JSONArray;
import org.json.JSONObject;

import rikka.shizuku.Shizuku;

import java.io.DataInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs the core's commands in a {@link ShellService}, which Shizuku starts as the shell user. */
final class ShizukuShell implements ServiceConnection {
    private static final String MANAGER = "moe.shizuku.privileged.api";
    private static final long START_LIMIT_S = 10;

    private final App app;
    private volatile CompletableFuture<IBinder> service = new CompletableFuture<>();

    ShizukuShell(App app) {
        this.app = app;
    }

    static boolean isAllowed() {
        return Shizuku.pingBinder()
                && !Shizuku.isPreV11()
                && Shizuku.checkSelfPermission() == PackageManager.PERMISSION_GRANTED;
    }

    /** Shizuku's dialog if it will show one, and otherwise its app. */
    static void askFor(App app) throws Refusal {
        if (Shizuku.pingBinder()
                && !isAllowed()
                && !Shizuku.shouldShowRequestPermissionRationale()) {
            Shizuku.requestPermission(0);
            return;
        }
        Intent manager = app.getPackageManager().getLaunchIntentForPackage(MANAGER);
        if (manager == null) {
            throw new Refusal(Refusal.NO_APP);
        }
        app.startActivity(manager);
    }

    void serve(Bridge bridge) {
        bridge.onQuery("shell", this::run);
    }

    @Override
    public void onServiceConnected(ComponentName name, IBinder binder) {
        service.complete(binder);
    }

    @Override
    public void onServiceDisconnected(ComponentName name) {
        // The next command finds the binder dead, and starts another.
    }

    private synchronized IBinder connect() throws Exception {
        if (!isAllowed()) {
            throw new Refusal(Refusal.SHIZUKU_OFF);
        }
        IBinder binder = service.getNow(null);
        if (binder == null || !binder.isBinderAlive()) {
            service = new CompletableFuture<>();
            Shizuku.bindUserService(
                    new Shizuku.UserServiceArgs(new ComponentName(app, ShellService.class))
                            .processNameSuffix("shell")
                            .daemon(false),
                    this);
        }
        return service.get(START_LIMIT_S, TimeUnit.SECONDS);
    }

    private JSONObject run(Call call) throws Exception {
        Parcel request = Parcel.obtain();
        Parcel reply = Parcel.obtain();
        try {
            JSONArray arguments = call.args.getJSONArray("arguments");
            List<String> command = new ArrayList<>();
            for (int i = 0; i < arguments.length(); i++) {
                command.add(arguments.getString(i));
            }
            request.writeStringList(command);
            request.writeLong(call.args.getLong("limit_ms"));
            connect().transact(ShellService.RUN, request, reply, 0);
            reply.readException();
            JSONObject ended = Json.of("status", reply.readInt(), "errors", reply.readString());
            call.attachment = new byte[reply.readInt()];
            ParcelFileDescriptor pipe = ParcelFileDescriptor.CREATOR.createFromParcel(reply);
            try (DataInputStream output =
                    new DataInputStream(new ParcelFileDescriptor.AutoCloseInputStream(pipe))) {
                output.readFully(call.attachment);
            }
            return ended;
        } finally {
            request.recycle();
            reply.recycle();
        }
    }
}

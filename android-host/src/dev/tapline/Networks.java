package dev.tapline;

import android.net.ConnectivityManager;
import android.net.ConnectivityManager.NetworkCallback;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkRequest;

import org.json.JSONArray;
import org.json.JSONObject;

import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Handles of the Wi-Fi and of mobile data, to which the core ties single sockets. */
final class Networks extends NetworkCallback {
    private static final long MOBILE_LIMIT_S = 5;

    private final Bridge bridge;
    private final ConnectivityManager networks;
    private final Map<Long, NetworkCallback> held = new ConcurrentHashMap<>();
    private long wifi;
    private JSONArray wifiAddresses = new JSONArray();

    Networks(App app) {
        bridge = app.bridge;
        networks = app.getSystemService(ConnectivityManager.class);
    }

    void serve() {
        networks.registerNetworkCallback(
                new NetworkRequest.Builder()
                        .addTransportType(NetworkCapabilities.TRANSPORT_WIFI)
                        .build(),
                this);
        bridge.onCommand("report_wifi", args -> report());
        bridge.onQuery("mobile_data", call -> holdMobile(call.args));
        bridge.onCommand(
                "mobile_data_done",
                args -> {
                    NetworkCallback request = held.remove(args.getLong("id"));
                    if (request != null) {
                        networks.unregisterNetworkCallback(request);
                    }
                });
    }

    @Override
    public synchronized void onLinkPropertiesChanged(Network network, LinkProperties link) {
        wifi = network.getNetworkHandle();
        wifiAddresses = new JSONArray();
        link.getLinkAddresses().forEach(address -> wifiAddresses.put(address.toString()));
        report();
    }

    @Override
    public synchronized void onLost(Network network) {
        if (network.getNetworkHandle() == wifi) {
            wifiAddresses = new JSONArray();
            report();
        }
    }

    private synchronized void report() {
        bridge.report("wifi", "handle", wifi, "addresses", wifiAddresses);
    }

    /** Null while the usual network reaches the internet. */
    private JSONObject holdMobile(JSONObject args) throws Exception {
        NetworkCapabilities usual = networks.getNetworkCapabilities(networks.getActiveNetwork());
        if (usual != null && usual.hasCapability(NetworkCapabilities.NET_CAPABILITY_VALIDATED)) {
            return null;
        }
        CompletableFuture<Network> found = new CompletableFuture<>();
        NetworkCallback request =
                new NetworkCallback() {
                    @Override
                    public void onAvailable(Network network) {
                        found.complete(network);
                    }
                };
        networks.requestNetwork(
                new NetworkRequest.Builder()
                        .addTransportType(NetworkCapabilities.TRANSPORT_CELLULAR)
                        .addCapability(NetworkCapabilities.NET_CAPABILITY_INTERNET)
                        .build(),
                request);
        held.put(args.getLong("id"), request);
        Network mobile = found.get(MOBILE_LIMIT_S, TimeUnit.SECONDS);
        JSONArray addresses = new JSONArray();
        for (InetAddress address : mobile.getAllByName(args.getString("host"))) {
            addresses.put(address.getHostAddress());
        }
        return Json.of("handle", mobile.getNetworkHandle(), "addresses", addresses);
    }
}

package dev.tapline;

import static android.os.Build.VERSION.SDK_INT;

import java.util.Optional;

/** The only way to calls that Android 9 lacks. {@code scripts/check-apk} holds us to that. */
final class Sdk {
    private Sdk() {}

    static Optional<Api30> api30() {
        return SDK_INT >= 30 ? Optional.of(new Api30()) : Optional.empty();
    }

    static Optional<Api31> api31() {
        return SDK_INT >= 31 ? Optional.of(new Api31()) : Optional.empty();
    }

    static Optional<Api33> api33() {
        return SDK_INT >= 33 ? Optional.of(new Api33()) : Optional.empty();
    }

    static <T> T require(Optional<T> api) throws Refusal {
        return api.orElseThrow(() -> new Refusal(Refusal.UNSUPPORTED));
    }
}

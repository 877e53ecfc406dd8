#!/bin/sh
# A fake adb and the programs of the phone behind it, told apart by the name they are run under.
# Each takes only what the real one takes, and fails as it does. The phone shows one text field;
# its state is files in the folder above the programs.
set -eu
state=$(dirname "$0")/..
program=$(basename "$0")

fail() {
    echo "$*" >&2
    exit 1
}

numbers() {
    for number in "$@"; do
        case $number in '' | *[!0-9]*) fail "java.lang.IllegalArgumentException: Invalid arguments" ;; esac
    done
}

# Prints a file of the state, or else the second argument.
recall() {
    if [ -f "$state/$1" ]; then cat "$state/$1"; else printf %s "${2-}"; fi
}

adb() {
    serial=
    if [ "$1" = -s ]; then
        serial=$2
        shift 2
    fi
    case $(recall link ready):$serial in
        none:) fail "adb: no devices/emulators found" ;;
        several:) fail "adb: more than one device/emulator" ;;
        unauthorized:*) fail "$(printf "* daemon started successfully\nadb: device unauthorized.\nThis adb server's \$ADB_VENDOR_KEYS is not set")" ;;
        offline:*) fail "error: device offline" ;;
        *: | *:FAKE1) ;;
        *) fail "adb: device '$serial' not found" ;;
    esac
    [ "$1 $2" = "shell -T" ] || fail "adb: unknown command $1"
    shift 2
    PATH=$state/bin:$PATH TMPDIR=$state/tmp EXTERNAL_STORAGE=$state/sdcard exec sh -c "$*"
}

# The cursor is between the texts in the files "before" and "after".
press() {
    before=$(recall before) after=$(recall after)
    for key in "$@"; do
        case $key in
            KEYCODE_DEL) before=${before%?} ;;
            KEYCODE_FORWARD_DEL) after=${after#?} ;;
            KEYCODE_HOME) printf com.android.launcher3 >"$state/package" ;;
            KEYCODE_BACK | KEYCODE_APP_SWITCH | KEYCODE_ENTER | KEYCODE_WAKEUP | 87) ;;
            KEYCODE_SLEEP) [ ! -f "$state/pin" ] || { rm -f "$state/entered" && printf 1 >"$state/locked"; } ;;
            *) fail "unknown key $key" ;;
        esac
    done
    printf %s "$before" >"$state/before"
    printf %s "$after" >"$state/after"
}

# While the file "entered" exists, a PIN pad is up: these keys, from the top down, 100 pixels each.
PAD="7 3 0 9 1 5 8 2 6 4 Enter"

pad_keys() {
    top=0
    for label in $PAD; do
        echo "<node content-desc='$label' clickable='true' bounds='[0,$top][720,$((top + 100))]'/>"
        top=$((top + 100))
    done
}

press_pad() {
    label=$(echo "$PAD" | cut -d ' ' -f $(($1 / 100 + 1)))
    if [ "$label" != Enter ]; then
        printf %s "$label" >>"$state/entered"
    elif [ "$(recall entered)" = "$(recall pin)" ]; then
        rm "$state/entered" "$state/locked"
    fi
}

input() {
    [ ! -f "$state/guarded" ] || fail "java.lang.SecurityException: Injecting input events requires INJECT_EVENTS permission"
    command=$1
    shift
    case $command:$# in
        tap:2)
            numbers "$@"
            if [ -f "$state/entered" ]; then press_pad "$2"; else printf true >"$state/focused"; fi
            ;;
        swipe:5 | draganddrop:5) numbers "$@" ;;
        motionevent:3) numbers "$2" "$3" ;;
        keyevent:[1-9]*) press "$@" ;;
        text:1)
            [ -z "$(printf %s "$1" | LC_ALL=C tr -d ' -~')" ] || fail "java.lang.NullPointerException"
            [ ! -f "$state/focused" ] || printf %s "$1" | sed 's/%s/ /g' >>"$state/before"
            ;;
        *) fail "java.lang.IllegalArgumentException: Invalid arguments for command: $command" ;;
    esac
}

# It exits with 0 even when it has failed.
uiautomator() {
    [ "$1:$#" = dump:2 ] || fail "Unknown command"
    if [ -f "$state/dump-error" ]; then
        recall dump-error >&2
        return
    fi
    if [ -f "$state/entered" ]; then
        echo "<hierarchy><node package='com.android.systemui' bounds='[0,0][720,1600]'>$(pad_keys)</node></hierarchy>" >"$2"
        return
    fi
    text=$({ recall before && recall after; } | sed 's/&/\&amp;/g; s/</\&lt;/g; s/"/\&quot;/g')
    cat >"$2" <<END
<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="$(recall rotation 0)">
<node class="android.widget.FrameLayout" package="$(recall package org.example.notes)" bounds="[0,0][720,900]">
<node class="android.widget.EditText" text="$text" focused="$(recall focused false)" clickable="true" bounds="[0,100][720,200]"/>
</node></hierarchy>
END
    echo "UI hierchary dumped to: $2"
}

am() {
    [ "$3" != android.intent.action.SET_ALARM ] || return 0
    for last; do :; done
    case $last in
        org.example.notes/.Main | com.android.settings/.Settings) printf %s "${last%/*}" >"$state/package" ;;
        https://*) printf %s "$last" >"$state/url" ;;
        *) echo "Error: Activity not started, unable to resolve Intent { dat=$last }" >&2 ;;
    esac
}

[ "$program" = adb ] || printf '%s\n' "$program $*" >>"$state/log"
case "$program $*" in
    adb\ * | input\ * | uiautomator\ * | "am start -a "*) "$program" "$@" ;;
    "getprop ") printf '[%s]: [%s]\n' persist.sys.locale zh-CN ro.build.version.release 14 ro.product.manufacturer Acme ro.product.model One ;;
    "wm size") printf 'Physical size: 1080x2400\nOverride size: %s\n' "$(recall size 720x1600)" ;;
    "wm dismiss-keyguard") [ "$(recall locked 0)" = 0 ] || touch "$state/entered" ;;
    "cmd statusbar expand-notifications" | "cmd statusbar collapse") ;;
    "pm list features") printf 'feature:%s\n' android.hardware.touchscreen android.hardware.wifi ;;
    "dumpsys trust") echo " User \"Owner\" (id=0, flags=0x4c13) (current): trusted=0, deviceLocked=$(recall locked 0)" ;;
    "cmd package resolve-activity --brief -c android.intent.category.DEFAULT -a "*)
        case $7 in
            *SET_ALARM) printf 'priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=true\norg.example.clock/.Api\n' ;;
            *.SEND) echo android/com.android.internal.app.ResolverActivity ;;
            *) echo "No activity found" ;;
        esac
        ;;
    "cmd media_session volume --stream 3 "*)
        [ "$5" != --set ] || [ -f "$state/muted" ] || printf %s "$6" >"$state/volume"
        printf '[V] will control stream=3 (STREAM_MUSIC)\n[V] volume is %s in range [0..15]\n' "$(recall volume 5)"
        ;;
    "settings put system screen_brightness"*) printf %s "$4" >"$state/$3" ;;
    "settings get system screen_brightness") recall "$3" null && echo ;;
    "screencap -p") cat "$state/screen.png" ;;
    "cmd package query-activities --brief -a android.intent.action.MAIN -c android.intent.category.LAUNCHER")
        echo "2 activities found:"
        printf '  Activity #%s:\n    priority=0 preferredOrder=0 match=0x108000\n    %s\n' 0 org.example.notes/.Main 1 com.android.settings/.Settings
        ;;
    *) fail "$program: unknown arguments: $*" ;;
esac

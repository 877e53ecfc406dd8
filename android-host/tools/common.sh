# shellcheck shell=bash
# What the Android scripts share: finding or fetching tools, and compiling the Java host.
# Downloads are checked against the lock files here, and kept outside the repository.

set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

readonly HOST=android-host
readonly CACHE=${TAPLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tapline}
readonly OUT=$PWD/target/android
readonly MIN_SDK=28 TARGET_SDK=36
# shellcheck disable=SC2034 # for the scripts that source this
readonly LIBRARY=libtapline_android.so SYSTEM_LIBRARIES=(c m dl log android)
readonly IMPORTS=$HOST/tools/imports.txt
mkdir -p "$CACHE" "$OUT"

say() { echo "== $*" >&2; }

die() {
    echo "error: $*" >&2
    exit 1
}

# The last of the given paths that exists, by version; nothing if none does.
newest() { { ls -d "$@" 2>/dev/null || true; } | sort -V | tail -n 1; }

sdk_tools=${ANDROID_HOME:+$(newest "$ANDROID_HOME"/build-tools/*)}
PATH=${sdk_tools:+$sdk_tools:}$PATH

# need PROGRAM:DEBIAN_PACKAGE...
need() {
    local pair missing=()
    for pair in "$@"; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
        die "some tools are missing. On Debian: sudo apt-get install ${missing[*]}"
    fi
    say "Installing ${missing[*]}"
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# imports_of LIBRARY: the symbols that imports.txt lists under it, one a line.
imports_of() {
    awk -v wanted="[lib$1.so]" '/^#/ { next } /^\[/ { inside = $1 == wanted; next }
        inside { for (i = 1; i <= NF; i++) print $i }' $IMPORTS
}

# arm64_apt FOLDER PROGRAM ARGUMENT...: runs apt-get or apt-cache for arm64, with all its state and
# downloads in FOLDER/apt. apt checks what it fetches against Debian's signed sums.
arm64_apt() (
    local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State="$1/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$1/apt")
    if [[ ! -d $1/apt ]]; then
        mkdir -p "$1/apt/lists/partial"
        # A source that has no arm64 packages fails, and the others are enough.
        apt-get "${options[@]}" update >&2 || true
    fi
    cd "$1/apt"
    "$2" "${options[@]}" "${@:3}"
)

# unpack_arm64 FOLDER PACKAGE...: unpacks Debian's arm64 builds there, and installs nothing.
unpack_arm64() {
    local folder=$1 package
    arm64_apt "$folder" apt-get download "${@:2}" >&2
    for package in "$folder"/apt/*.deb; do
        dpkg-deb --extract "$package" "$folder"
    done
    rm -rf "$folder/apt"
}

# conda_env NAME WHAT_TO_DO_INSTEAD: installs tools/NAME.conda.lock once, and prints its folder.
conda_env() {
    local lock=$HOST/tools/$1.conda.lock folder package sum
    folder=$CACHE/$1-$(sha256sum <"$lock" | cut -c1-12)
    if [[ ! -e $folder/complete ]]; then
        command -v micromamba >/dev/null || die "$2, or install micromamba so that it can be fetched."
        say "Fetching $1 from conda-forge"
        rm -rf "$folder"
        awk '!/^#/ { print $1 }' "$lock" |
            xargs micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$folder" >&2
        while read -r package sum; do
            grep -q "$sum" "$folder/conda-meta/${package//=/-}.json" || die "$package is not the one in $lock."
        done < <(grep -v '^#' "$lock")
        touch "$folder/complete"
    fi
    echo "$folder"
}

# Android 16's own classes need Java 21.
use_jdk() {
    local home
    for home in "${JAVA_HOME:-}" /usr/lib/jvm/* ""; do
        [[ -x $home/bin/javac ]] && grep -qsE '^JAVA_VERSION="(2[1-9]|[3-9][0-9])' "$home/release" && break
    done
    [[ $home ]] || home=$(conda_env jdk "Point JAVA_HOME at a JDK of version 21 or later")/lib/jvm
    export JAVA_HOME=$home PATH=$home/bin:$PATH
}

# fetch_set SET FOLDER. Google's artifacts are not on every copy of Maven Central.
fetch_set() {
    local coordinates sum group artifact version type classifier items="" sums=""
    while read -r _ coordinates sum; do
        IFS=: read -r group artifact version type classifier <<<"$coordinates"
        items+="<artifactItem><groupId>$group</groupId><artifactId>$artifact</artifactId>
            <version>$version</version><type>$type</type><classifier>$classifier</classifier></artifactItem>"
        sums+="$sum  $artifact-$version${classifier:+-$classifier}.$type"$'\n'
    done < <(grep "^$1 " "$HOST/tools/maven.lock")
    [[ $items ]] || die "$HOST/tools/maven.lock has no set named $1."
    cat >"$2/pom.xml" <<POM
<project><modelVersion>4.0.0</modelVersion><groupId>dev.tapline</groupId><artifactId>$1</artifactId><version>1</version>
<profiles><profile><id>google</id><repositories>
  <repository><id>google</id><url>https://dl.google.com/android/maven2</url></repository>
</repositories></profile></profiles>
<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version>
  <configuration><outputDirectory>.</outputDirectory><artifactItems>$items</artifactItems></configuration>
</plugin></plugins></build></project>
POM
    (
        cd "$2"
        mvn --batch-mode --quiet dependency:copy >/dev/null || mvn --batch-mode --quiet -U -Pgoogle dependency:copy
        printf %s "$sums" | sha256sum --check --quiet
    )
}

# jars SET...: fetches sets of tools/maven.lock once, and prints their class path.
jars() {
    local set folder aar path=""
    for set in "$@"; do
        folder=$CACHE/$set-$(grep "^$set " "$HOST/tools/maven.lock" | sha256sum | cut -c1-12)
        if [[ ! -e $folder/complete ]]; then
            need mvn:maven unzip:unzip
            say "Fetching $set"
            rm -rf "$folder" && mkdir "$folder"
            fetch_set "$set" "$folder" >&2
            for aar in "$folder"/*.aar; do
                [[ ! -e $aar ]] || unzip -p "$aar" classes.jar >"${aar%.aar}.jar"
            done
            touch "$folder/complete"
        fi
        path+=$(printf ':%s' "$folder"/*.jar)
    done
    echo "${path#:}"
}

# The SDK's aapt2 if it is new enough to read Android 16's resources. Debian's is not.
aapt2() {
    local jar
    if [[ $sdk_tools =~ /(3[5-9]|[4-9][0-9])\.[^/]*$ ]]; then
        "$sdk_tools/aapt2" "$@"
        return
    fi
    jar=$(jars aapt2)
    [[ -x ${jar%/*}/aapt2 ]] || { unzip -qo "$jar" aapt2 -d "${jar%/*}" && chmod +x "${jar%/*}/aapt2"; }
    "${jar%/*}/aapt2" "$@"
}

# compile_host FOLDER: leaves resources.apk and classes/ there.
compile_host() {
    local version major minor patch android libraries sources
    version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
    IFS=.- read -r major minor patch _ <<<"$version"
    android=$(jars api36)
    libraries=$(jars shizuku annotations)
    rm -rf "$1" && mkdir -p "$1/classes"
    aapt2 compile --dir $HOST/res -o "$1/res.zip"
    aapt2 link "$1/res.zip" --manifest $HOST/AndroidManifest.xml -I "$android" \
        --min-sdk-version $MIN_SDK --target-sdk-version $TARGET_SDK \
        --version-name "$version" --version-code $((major * 1000000 + minor * 1000 + patch)) \
        --java "$1/generated" -o "$1/resources.apk"
    mapfile -t sources < <(find $HOST/src "$1/generated" -name '*.java')
    # Release 8 keeps out java.* methods that Android 9 lacks, which no desktop test would catch.
    javac --release 8 -encoding UTF-8 -Xlint:all,-options,-classfile -Werror \
        -cp "$android:$libraries" -d "$1/classes" "${sources[@]}"
}

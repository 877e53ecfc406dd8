// Stands in for Android's system libraries under qemu. glibc supplies all that is the same in
// Bionic, and this file bridges what differs. It is built once for each library, with -DLIB_name,
// and without headers, so that it needs no cross toolchain.

typedef unsigned long size_t;

void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);
char *dlerror(void);
char *getenv(const char *name);
int dprintf(int file, const char *format, ...);

enum { RTLD_NOW = 2, RTLD_DEEPBIND = 8, STDERR = 2 };

#ifdef LIB_loader
void _exit(int status);

// The JVM would bind the library to glibc directly. Opened this way first, it gets the stand-ins,
// and like Android's loader this refuses any import that cannot be found.
__attribute__((constructor)) static void open_library(void) {
    if (!dlopen(getenv("TAPLINE_LIBRARY"), RTLD_NOW | RTLD_DEEPBIND)) {
        dprintf(STDERR, "dlopen failed: %s\n", dlerror());
        _exit(1);
    }
}
#endif

#ifdef LIB_log
int __android_log_write(int priority, const char *tag, const char *text) {
    return dprintf(STDERR, "%c %s: %s\n", "??VDIWEF"[priority & 7], tag, text);
}
#endif

#ifdef LIB_android
int android_setsocknetwork(unsigned long network, int socket) {
    return 0;
}
#endif

#ifdef LIB_c
#define GLIBC(name) ((__typeof__(&name))dlsym(dlopen("libc.so.6", RTLD_NOW), #name))

int *__errno_location(void);
int __xpg_strerror_r(int error, char *text, size_t size);
int unlink(const char *path);

int *__errno(void) {
    return __errno_location();
}

int strerror_r(int error, char *text, size_t size) {
    return __xpg_strerror_r(error, text, size);
}

// No property is set.
int __system_property_get(const char *name, char *value) {
    return *value = 0;
}

void *__system_property_find(const char *name) {
    return 0;
}

void __system_property_read_callback(void *property, void *callback, void *cookie) {}

long sysconf(int name) {
    switch (name) {
    case 39:
    case 40:
        return GLIBC(sysconf)(30); // the page size
    case 96:
    case 97:
        return GLIBC(sysconf)(84); // the processors
    default:
        return -1;
    }
}

// Bionic's thread attributes are smaller than glibc's, so they hold only the stack's size here.
int pthread_attr_init(size_t *attributes) {
    *attributes = 1 << 20;
    return 0;
}

int pthread_attr_setstacksize(size_t *attributes, size_t size) {
    *attributes = size;
    return 0;
}

int pthread_attr_destroy(size_t *attributes) {
    return 0;
}

int pthread_create(void *thread, size_t *attributes, void *start, void *argument) {
    size_t theirs[8];
    GLIBC(pthread_attr_init)(theirs);
    GLIBC(pthread_attr_setstacksize)(theirs, attributes ? *attributes : 1 << 20);
    int error = GLIBC(pthread_create)(thread, theirs, start, argument);
    GLIBC(pthread_attr_destroy)(theirs);
    return error;
}

// Makes a real panic: if the file that TAPLINE_CLOCK_FAULT names exists, the monotonic clock fails
// once, which Rust's standard library does not tolerate.
int clock_gettime(int clock, void *time) {
    enum { CLOCK_MONOTONIC = 1, NO_SUCH_CLOCK = 1000 };
    static __typeof__(&clock_gettime) theirs;
    theirs = theirs ? theirs : GLIBC(clock_gettime);
    int fails = clock == CLOCK_MONOTONIC && unlink(getenv("TAPLINE_CLOCK_FAULT")) == 0;
    return theirs(fails ? NO_SUCH_CLOCK : clock, time);
}

// The two libraries have ai_addr and ai_canonname in opposite orders.
struct addrinfo {
    int flags, family, type, protocol;
    unsigned length;
    void *first, *second;
    struct addrinfo *next;
};

static void swap_fields(struct addrinfo *list) {
    for (; list; list = list->next) {
        void *first = list->first;
        list->first = list->second;
        list->second = first;
    }
}

int getaddrinfo(const char *host, const char *service, struct addrinfo *hints, struct addrinfo **found) {
    int error = GLIBC(getaddrinfo)(host, service, hints, found);
    swap_fields(error ? 0 : *found);
    return error;
}

void freeaddrinfo(struct addrinfo *list) {
    swap_fields(list);
    GLIBC(freeaddrinfo)(list);
}
#endif

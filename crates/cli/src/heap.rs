//! The allocator's settings on a desktop. Android's allocator needs none.

/// Call it before any thread starts. Left to itself, glibc keeps a heap for each thread, each with its
/// own gaps, and after one screenshot keeps the next one's buffer for good.
pub fn tune_allocator() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "there is no safe way to ask for it")]
    // SAFETY: these only choose where later allocations go.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// For a command that reads one picture and exits. Fresh pages for each layer of a model would take
/// a sixth of its time.
pub fn reuse_large_blocks() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "there is no safe way to ask for it")]
    // SAFETY: these only choose where later allocations go.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}

const CACHE_LINE: usize = 64;

/// Prefetches `value` into the cache while other work goes on.
///
/// The processor can't predict the spatial hash's order, nor which parts of a large record are read next.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    // The value may begin this far into a cache line, and so reach into one more line.
    let lead = CACHE_LINE.saturating_sub(align_of::<T>());
    for line in 0..(lead + size_of::<T>()).div_ceil(CACHE_LINE) {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(line * CACHE_LINE));
    }
}

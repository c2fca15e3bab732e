const CACHE_LINE: usize = 64;

/// Has `value` brought into the cache while other work goes on.
///
/// The processor can't foresee the order of bins, nor which parts of a large record are read next.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    // It may begin this far into a line, and so reach into one more.
    let lead = CACHE_LINE.saturating_sub(align_of::<T>());
    for line in 0..(lead + size_of::<T>()).div_ceil(CACHE_LINE) {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(line * CACHE_LINE));
    }
}

use std::task::Poll;

/// Work that may still be done. It is counted, never timed, so that runs repeat exactly.
///
/// Every stage prices its steps so that a unit takes about a nanosecond on a current desktop.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    left: i64,
}

impl Budget {
    pub(crate) const UNLIMITED: Self = Self { left: i64::MAX };

    pub(crate) fn new(units: u32) -> Self {
        Self { left: units.into() }
    }

    /// Pays for work that is done. The last step may overdraw, so any budget makes progress.
    #[inline]
    pub(crate) fn spend(&mut self, units: usize) {
        self.left -= units as i64;
    }

    /// Ready while some budget is left: `ready!(budget.poll())` is where a stage pauses.
    #[inline]
    pub(crate) fn poll(&self) -> Poll<()> {
        if self.left > 0 { Poll::Ready(()) } else { Poll::Pending }
    }

    /// What is left. Negative once overdrawn.
    pub(crate) fn left(&self) -> i64 {
        self.left
    }

    /// How far the budget is overdrawn. A budget that starts at zero thus counts work to charge elsewhere.
    pub(crate) fn debt(&self) -> usize {
        self.left.min(0).unsigned_abs() as usize
    }

    /// Runs `work`, and adds what it spends to `meter`.
    pub(crate) fn metered<T>(&mut self, meter: &mut u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.left;
        let result = work(self);
        *meter += before.abs_diff(self.left);
        result
    }

    /// Runs `work` on at most `units` of this budget.
    pub(crate) fn share<T>(&mut self, units: u32, work: impl FnOnce(&mut Self) -> T) -> T {
        let held_back = (self.left - i64::from(units)).max(0);
        self.left -= held_back;
        let result = work(self);
        self.left += held_back;
        result
    }

    /// Runs `work`, and pays `rate` for each of its units.
    pub(crate) fn at_rate<T>(&mut self, rate: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let given = (self.left as f64 / rate).ceil() as i64;
        let mut scaled = Self { left: given };
        let result = work(&mut scaled);
        self.left -= ((given - scaled.left) as f64 * rate).ceil() as i64;
        result
    }

    /// Runs resumable `work` to its end, and pays for all of it.
    pub(crate) fn without_pause<T>(&mut self, work: impl FnMut(&mut Self) -> Poll<T>) -> T {
        let mut unlimited = Self::UNLIMITED;
        let result = unlimited.run(work);
        self.left -= Self::UNLIMITED.left - unlimited.left;
        result
    }

    /// Runs resumable `work` to its end, outside any budget.
    pub(crate) fn finish<T>(work: impl FnMut(&mut Self) -> Poll<T>) -> T {
        { Self::UNLIMITED }.run(work)
    }

    fn run<T>(&mut self, mut work: impl FnMut(&mut Self) -> Poll<T>) -> T {
        loop {
            if let Poll::Ready(result) = work(self) {
                return result;
            }
        }
    }
}

//! Decides how long to wait before retrying a failed request, and when to give up.
//!
//! The caller decides which failures are worth a retry. For each such failure it asks [`RetryBudget::after_failure`]
//! for the wait, and then calls [`sleep_within`].

use std::time::{Duration, Instant, SystemTime};

use ureq::http::HeaderMap;

/// After this many failures the client backs off even if the server asks for a shorter wait.
const MAX_FAILURES_WITHOUT_BACKOFF: u32 = 5;

/// The waits and limits for retrying a request. Use the type's `MAX` value for a limit that should not apply.
#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    /// The first backoff. Each later backoff is twice as long, up to `max_backoff`.
    pub first_backoff: Duration,
    pub max_backoff: Duration,
    /// Each backoff grows by a random fraction up to this, so that requests that failed together do not retry together.
    pub jitter: f64,
    /// The maximum number of attempts, including the first.
    pub max_attempts: u32,
    /// The longest single wait that a server may ask for.
    pub max_wait: Duration,
    /// How long retries may continue after the first failure.
    pub max_elapsed: Duration,
}

/// The reason to stop retrying.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GiveUp {
    /// The attempts or the time are used up.
    Exhausted { attempts: u32, elapsed: Duration },
    /// The server asked for a longer wait than the policy still allows.
    WaitTooLong { requested: Duration, allowed: Duration },
}

/// Tracks the failures of one request against a [`RetryPolicy`].
#[derive(Debug)]
pub struct RetryBudget {
    policy: RetryPolicy,
    first_failure: Option<Instant>,
    failures: u32,
    backoffs: u32,
}

impl RetryBudget {
    pub fn new(policy: RetryPolicy) -> Self {
        Self { policy, first_failure: None, failures: 0, backoffs: 0 }
    }

    /// Records a failure at `now`, and returns how long to wait before the next attempt.
    ///
    /// A `requested` wait, such as a server's `Retry-After`, is never shortened.
    /// Without one, the wait is the next backoff.
    pub fn after_failure(&mut self, requested: Option<Duration>, now: Instant) -> Result<Duration, GiveUp> {
        self.failures += 1;
        let elapsed = now - *self.first_failure.get_or_insert(now);
        let time_left = self.policy.max_elapsed.saturating_sub(elapsed);
        if time_left.is_zero() || self.failures >= self.policy.max_attempts {
            return Err(GiveUp::Exhausted { attempts: self.failures, elapsed });
        }
        let allowed = time_left.min(self.policy.max_wait);
        match requested {
            Some(requested) if requested > allowed => Err(GiveUp::WaitTooLong { requested, allowed }),
            Some(requested) if self.failures <= MAX_FAILURES_WITHOUT_BACKOFF => Ok(requested),
            Some(requested) => Ok(self.next_backoff().clamp(requested, allowed)),
            None => Ok(self.next_backoff().min(allowed)),
        }
    }

    /// Returns the current backoff, and doubles it for the next call.
    pub fn next_backoff(&mut self) -> Duration {
        let RetryPolicy { first_backoff, max_backoff, jitter, .. } = self.policy;
        let backoff = first_backoff.saturating_mul(2u32.saturating_pow(self.backoffs)).min(max_backoff);
        self.backoffs += 1;
        backoff.mul_f64(1.0 + fastrand::f64() * jitter)
    }
}

/// Returns the time until `deadline`: zero if it has passed, and [`Duration::MAX`] if there is no deadline.
pub fn time_left(deadline: Option<Instant>) -> Duration {
    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
}

/// Sleeps for `wait` and returns true. If the wait would reach `deadline`, returns false at once.
#[must_use]
pub fn sleep_within(deadline: Option<Instant>, wait: Duration) -> bool {
    if wait >= time_left(deadline) {
        return false;
    }
    std::thread::sleep(wait);
    true
}

/// Returns the wait that a response asks for in its `Retry-After-Ms` or `Retry-After` header.
pub fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    if let Some(wait) = header("retry-after-ms").and_then(parse_seconds) {
        return Some(wait / 1000);
    }
    let value = header("retry-after")?;
    if let Some(wait) = parse_seconds(value) {
        return Some(wait);
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(now).unwrap_or_default())
}

/// Parses a non-negative number of seconds, such as `0.5`. A number that is too large becomes [`Duration::MAX`].
pub fn parse_seconds(text: &str) -> Option<Duration> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retrying_for(seconds: u64) -> RetryPolicy {
        RetryPolicy {
            first_backoff: Duration::from_millis(500),
            max_backoff: Duration::from_secs(8),
            jitter: 0.25,
            max_attempts: u32::MAX,
            max_wait: Duration::MAX,
            max_elapsed: Duration::from_secs(seconds),
        }
    }

    /// Returns the waits of a request that always fails at once, asking for the same wait each time.
    fn waits(policy: RetryPolicy, requested: Option<Duration>) -> Vec<Duration> {
        let mut budget = RetryBudget::new(policy);
        let mut now = Instant::now();
        let mut waits = Vec::new();
        while let Ok(wait) = budget.after_failure(requested, now) {
            now += wait;
            waits.push(wait);
        }
        waits
    }

    #[test]
    fn retries_fill_the_time_allowed_without_flooding_the_server() {
        for requested in [None, Some(Duration::ZERO)] {
            let waits = waits(retrying_for(60), requested);
            assert_eq!(waits.iter().sum::<Duration>(), Duration::from_secs(60));
            assert!((9..=16).contains(&waits.len()), "{waits:?}");
        }
        assert!(waits(retrying_for(0), None).is_empty());
    }

    #[test]
    fn a_requested_wait_is_waited_in_full_or_not_at_all() {
        let asking_for = |seconds| waits(retrying_for(60), Some(Duration::from_secs(seconds)));
        assert_eq!(asking_for(60), [Duration::from_secs(60)]);
        assert_eq!(asking_for(25), [Duration::from_secs(25); 2]);
        assert!(asking_for(61).is_empty());
    }

    #[test]
    fn attempts_and_single_waits_can_be_limited() {
        let max_wait = Duration::from_secs(60);
        let policy = RetryPolicy { jitter: 0.0, max_attempts: 4, max_wait, ..retrying_for(u64::MAX) };
        assert_eq!(waits(policy, None), [500, 1000, 2000].map(Duration::from_millis));
        assert_eq!(waits(policy, Some(max_wait)), [max_wait; 3]);
        assert!(waits(policy, Some(Duration::from_secs(61))).is_empty());
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait = |value: &str| {
            let headers = HeaderMap::from_iter([("retry-after".parse().unwrap(), value.parse().unwrap())]);
            retry_after(&headers, SystemTime::UNIX_EPOCH + Duration::from_secs(10)).map(|wait| wait.as_secs_f64())
        };
        assert_eq!((wait("2"), wait("0.5")), (Some(2.0), Some(0.5)));
        assert_eq!(wait("Thu, 01 Jan 1970 00:00:40 GMT"), Some(30.0));
        assert_eq!(wait("Thu, 01 Jan 1970 00:00:01 GMT"), Some(0.0));
        assert_eq!((wait("-1"), wait("NaN"), wait("soon")), (None, None, None));
    }
}

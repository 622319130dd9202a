//! Sends requests to a forge's API, with limits on size, time and attempts.

use std::time::{Duration, Instant, SystemTime};

use assize_core::text::{clip, decode, one_line, printable_line};
use assize_system::http::NetworkSettings;
use assize_system::retry::{RetryBudget, RetryPolicy, retry_after, sleep_within, time_left};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Method, Request, Uri};

use crate::error::{ForgeError, Result};
use crate::variables::Lookup;

const MAX_RESPONSE_BYTES: u64 = 32 << 20;
const MAX_LIST_BYTES: usize = 128 << 20;
const MAX_PAGES: u32 = 200;
/// An error message quotes at most this much of the server's response.
const MAX_DETAIL_BYTES: usize = 300;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_POLICY: RetryPolicy = RetryPolicy {
    first_backoff: Duration::from_millis(250),
    max_backoff: Duration::MAX,
    jitter: 0.0,
    max_attempts: 4,
    max_wait: Duration::from_secs(60),
    max_elapsed: Duration::MAX,
};
/// GitHub asks for this wait after a secondary rate limit, which is a 403 that may name no time.
const SECONDARY_RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);
const ESCAPED_IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

type Response = ureq::http::Response<Vec<u8>>;

/// Percent-encodes `text` as one segment of a URL's path.
pub(crate) fn encode_segment(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_IN_SEGMENT).to_string()
}

/// How to authenticate to one kind of forge, and how to page through its lists.
pub(crate) struct ApiRules {
    /// The header that carries the token.
    pub auth_header: &'static str,
    /// What comes before the token in that header, such as `Bearer `.
    pub auth_prefix: &'static str,
    /// The query parameter with which [`Client::list`] asks for the largest pages, such as `per_page=100`.
    pub page_size_parameter: &'static str,
    /// What a token needs for reading, worded to follow "the token needs".
    pub read_permission: &'static str,
    /// Returns what a token needs for writing to `url`, worded to follow "the token needs".
    pub write_permission: fn(url: &str) -> &'static str,
}

pub(crate) struct Client {
    agent: Agent,
    rules: &'static ApiRules,
    token: Option<String>,
    deadline: Option<Instant>,
}

struct ApiRequest<'a> {
    method: &'a Method,
    url: &'a str,
    body: Option<&'a Value>,
    /// Whether it is harmless if the server executes the request twice.
    is_idempotent: bool,
}

/// A failed attempt.
struct Failure {
    error: ForgeError,
    /// How long to wait before the next attempt, or `None` if the request must not be retried.
    wait: Option<Duration>,
}

impl Client {
    pub fn new(
        api_root: &str,
        rules: &'static ApiRules,
        token: Option<String>,
        lookup: Lookup<'_>,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let server: Uri = api_root.parse().map_err(|error| ForgeError::Settings(format!("{api_root}: {error}")))?;
        let network = NetworkSettings::from_variables(lookup);
        let agent = network.agent(&server).map_err(|error| ForgeError::Settings(error.to_string()))?;
        Ok(Self { agent, rules, token, deadline })
    }

    pub fn get(&self, url: &str) -> Result<Value> {
        parse_json(url, &self.send_get(url)?)
    }

    pub fn get_text(&self, url: &str) -> Result<String> {
        Ok(decode(self.send_get(url)?.body()).into_owned())
    }

    /// Sends a POST that creates something, and returns the new id if the forge gives one.
    ///
    /// The request is never retried if the server may have executed it, because that could create a duplicate.
    pub fn create(&self, url: &str, body: &Value) -> Result<Option<u64>> {
        let response = self.send(&ApiRequest { method: &Method::POST, url, body: Some(body), is_idempotent: false })?;
        Ok(parse_json(url, &response).ok().and_then(|created| created["id"].as_u64()))
    }

    /// Sends a write that is safe to retry.
    pub fn update(&self, method: &Method, url: &str, body: &Value) -> Result<()> {
        self.send(&ApiRequest { method, url, body: Some(body), is_idempotent: true })?;
        Ok(())
    }

    /// Sends a POST that only reads, such as a GraphQL query.
    pub fn query(&self, url: &str, body: &Value) -> Result<Value> {
        let response = self.send(&ApiRequest { method: &Method::POST, url, body: Some(body), is_idempotent: true })?;
        parse_json(url, &response)
    }

    /// Fetches every page of a list whose pages are JSON arrays.
    pub fn list(&self, url: &str) -> Result<Vec<Value>> {
        self.list_at(url, "")
    }

    /// Fetches every page of a list whose items are at the JSON `pointer` in each page.
    ///
    /// Pages are requested by number, so the token never follows a link that the server supplied.
    pub fn list_at(&self, url: &str, pointer: &str) -> Result<Vec<Value>> {
        let page_size = self.rules.page_size_parameter;
        let separator = if url.contains('?') { '&' } else { '?' };
        let mut items = Vec::new();
        let mut total_bytes = 0;
        for page in 1..=MAX_PAGES {
            let response = self.send_get(&format!("{url}{separator}{page_size}&page={page}"))?;
            let page_items = match parse_json(url, &response)?.pointer_mut(pointer).map(Value::take) {
                Some(Value::Array(page_items)) => page_items,
                Some(Value::Null) => Vec::new(),
                _ => return Err(ForgeError::BadResponse(format!("{url} did not answer with a list"))),
            };
            let is_page_empty = page_items.is_empty();
            items.extend(page_items);
            if !has_next_page(response.headers(), is_page_empty, items.len()) {
                return Ok(items);
            }
            total_bytes += response.body().len();
            if total_bytes > MAX_LIST_BYTES {
                break;
            }
        }
        Err(ForgeError::BadResponse(format!("{url} lists more than {MAX_PAGES} pages or {} MiB", MAX_LIST_BYTES >> 20)))
    }

    fn send_get(&self, url: &str) -> Result<Response> {
        self.send(&ApiRequest { method: &Method::GET, url, body: None, is_idempotent: true })
    }

    /// Sends the request until it succeeds or may no longer be retried.
    fn send(&self, request: &ApiRequest<'_>) -> Result<Response> {
        let mut retries = RetryBudget::new(RETRY_POLICY);
        loop {
            if time_left(self.deadline).is_zero() {
                return Err(ForgeError::Deadline { request: self.describe(request) });
            }
            let failure = match self.send_once(request) {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) => self.status_failure(request, &response, retries.next_backoff()),
                Err(error) => self.transport_failure(request, &error, retries.next_backoff()),
            };
            let Some(wait) = failure.wait else { return Err(failure.error) };
            let Ok(wait) = retries.after_failure(Some(wait), Instant::now()) else { return Err(failure.error) };
            if !sleep_within(self.deadline, wait) {
                return Err(failure.error);
            }
        }
    }

    fn send_once(&self, request: &ApiRequest<'_>) -> Result<Response, ureq::Error> {
        let mut builder =
            Request::builder().method(request.method).uri(request.url).header("accept", "application/json");
        if let Some(token) = &self.token {
            builder = builder.header(self.rules.auth_header, format!("{}{token}", self.rules.auth_prefix));
        }
        let timeout = Some(REQUEST_TIMEOUT.min(time_left(self.deadline)));
        let response = match request.body {
            Some(body) => {
                let with_body = builder.header("content-type", "application/json").body(body.to_string())?;
                self.agent.run(self.agent.configure_request(with_body).timeout_global(timeout).build())
            }
            None => self.agent.run(self.agent.configure_request(builder.body(())?).timeout_global(timeout).build()),
        };
        let (head, mut body) = response?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MAX_RESPONSE_BYTES).read_to_vec()?))
    }

    /// Classifies a response whose status is not a success.
    fn status_failure(&self, request: &ApiRequest<'_>, response: &Response, backoff: Duration) -> Failure {
        // A rate-limited request was not executed, so it can be retried whatever its method.
        if is_rate_limited(response) {
            let error = ForgeError::RateLimited { request: self.describe(request) };
            return Failure { error, wait: Some(rate_limit_wait(response, backoff)) };
        }
        let status = response.status().as_u16();
        let error = ForgeError::Refused {
            request: self.describe(request),
            status,
            detail: clip(&self.sanitize(&error_message(response)), MAX_DETAIL_BYTES).into_owned(),
            advice: self.advice(request, status),
        };
        // GitLab answers 409 while another update of a status is under way.
        let is_transient = matches!(status, 409 | 500 | 502..=504);
        Failure { error, wait: (is_transient && request.is_idempotent).then_some(backoff) }
    }

    /// Classifies an attempt that got no complete response.
    fn transport_failure(&self, request: &ApiRequest<'_>, cause: &ureq::Error, backoff: Duration) -> Failure {
        let description = self.describe(request);
        if matches!(cause, ureq::Error::BodyExceedsLimit(_)) {
            let message = format!("{description} sent more than {} MiB", MAX_RESPONSE_BYTES >> 20);
            return Failure { error: ForgeError::BadResponse(message), wait: None };
        }
        if time_left(self.deadline).is_zero() {
            return Failure { error: ForgeError::Deadline { request: description }, wait: None };
        }
        let may_retry = request.is_idempotent && !matches!(cause, ureq::Error::Timeout(_));
        let error = ForgeError::Unreachable { request: description, cause: self.sanitize(&cause.to_string()) };
        Failure { error, wait: may_retry.then_some(backoff) }
    }

    /// Says what the operator can do about a refusal with this HTTP status.
    fn advice(&self, request: &ApiRequest<'_>, status: u16) -> String {
        let permission = if request.method == Method::GET {
            self.rules.read_permission
        } else {
            (self.rules.write_permission)(request.url)
        };
        match status {
            300..=399 => "redirects are not followed, so give the current ASSIZE_FORGE_URL and --repo".to_owned(),
            401 | 403 | 404 if self.token.is_none() => format!("set ASSIZE_FORGE_TOKEN to a token with {permission}"),
            401 => "the token is wrong or has expired, so set ASSIZE_FORGE_TOKEN anew".to_owned(),
            403 => format!("the token needs {permission}"),
            404 => format!("check --pr, --repo and ASSIZE_FORGE_URL, and that the token has {permission}"),
            500.. => "run again when the server is well".to_owned(),
            _ => "check --forge and the server's version".to_owned(),
        }
    }

    /// Returns the request's method and its URL without the query, for an error message.
    fn describe(&self, request: &ApiRequest<'_>) -> String {
        let url = request.url.split('?').next().unwrap_or(request.url);
        self.sanitize(&format!("{} {url}", request.method))
    }

    /// Makes `text` one printable line without the token, which a server or a proxy may have echoed.
    fn sanitize(&self, text: &str) -> String {
        let text = match &self.token {
            Some(token) => text.replace(token, assize_secrets::MARK),
            None => text.to_owned(),
        };
        printable_line(&one_line(&text))
    }
}

fn parse_json(url: &str, response: &Response) -> Result<Value> {
    serde_json::from_str(&decode(response.body()))
        .map_err(|_| ForgeError::BadResponse(format!("{url} did not answer with JSON")))
}

/// Returns the `message` field of a JSON error, or else the whole body.
fn error_message(response: &Response) -> String {
    let body = decode(response.body());
    let json: Value = serde_json::from_str(&body).unwrap_or_default();
    json["message"].as_str().unwrap_or(&body).to_owned()
}

/// Returns a header's trimmed value, or an empty string if the header is missing.
fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().trim()
}

fn has_next_page(headers: &HeaderMap, is_page_empty: bool, items_so_far: usize) -> bool {
    if header(headers, "link").contains("rel=\"next\"") || !header(headers, "x-next-page").is_empty() {
        return true;
    }
    !is_page_empty && header(headers, "x-total-count").parse().is_ok_and(|total: usize| total > items_so_far)
}

fn is_rate_limited(response: &Response) -> bool {
    match response.status().as_u16() {
        429 => true,
        403 => {
            response.headers().contains_key("retry-after")
                || is_quota_used_up(response.headers())
                || decode(response.body()).contains("rate limit")
        }
        _ => false,
    }
}

fn is_quota_used_up(headers: &HeaderMap) -> bool {
    header(headers, "x-ratelimit-remaining") == "0"
}

fn rate_limit_wait(response: &Response, backoff: Duration) -> Duration {
    let headers = response.headers();
    let now = SystemTime::now();
    if let Some(wait) = retry_after(headers, now) {
        return wait;
    }
    if is_quota_used_up(headers)
        && let Ok(reset_seconds) = header(headers, "x-ratelimit-reset").parse()
        && let Some(reset) = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(reset_seconds))
    {
        return reset.duration_since(now).unwrap_or(backoff);
    }
    if response.status() == 403 { SECONDARY_RATE_LIMIT_WAIT } else { backoff * 4 }
}

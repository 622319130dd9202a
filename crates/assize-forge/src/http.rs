//! Requests to one API, bounded in size, time and attempts.

use std::time::{Duration, Instant, SystemTime};

use assize_core::text::{clip, decode, one_line, printable_line};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Method, Request, Response};

use crate::address::Site;
use crate::{ForgeError, Kind, Result};

const MAX_REPLY_BYTES: u64 = 32 << 20;
const MAX_LIST_BYTES: usize = 128 << 20;
const MAX_PAGES: u32 = 200;
const ATTEMPTS: u32 = 4;
const MAX_WAIT: Duration = Duration::from_secs(60);
const TIMEOUT: Duration = Duration::from_secs(60);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// `text` as one segment of a path.
pub(crate) fn segment(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(crate) struct Client {
    agent: Agent,
    kind: Kind,
    token: Option<String>,
    deadline: Option<Instant>,
}

impl Client {
    pub fn new(site: &Site, lookup: &dyn Fn(&str) -> Option<String>, deadline: Option<Instant>) -> Result<Self> {
        let agent = assize_model::agent_towards(&site.api, lookup).map_err(|e| ForgeError::Settings(e.to_string()))?;
        Ok(Self { agent, kind: site.kind, token: site.token.clone(), deadline })
    }

    pub fn get(&self, url: &str) -> Result<Value> {
        parse(url, self.send(&Method::GET, url, None, true)?.body())
    }

    pub fn get_text(&self, url: &str) -> Result<String> {
        Ok(decode(self.send(&Method::GET, url, None, true)?.body()).into_owned())
    }

    /// A POST that is never repeated once it may have landed. Gives the id of what it made, if the forge names it.
    pub fn create(&self, url: &str, body: &Value) -> Result<Option<u64>> {
        let reply = self.send(&Method::POST, url, Some(body), false)?;
        Ok(parse(url, reply.body()).ok().and_then(|made| made["id"].as_u64()))
    }

    /// A write that does no harm if it lands twice.
    pub fn set(&self, method: &Method, url: &str, body: &Value) -> Result<()> {
        self.send(method, url, Some(body), true).map(drop)
    }

    pub fn query(&self, url: &str, body: &Value) -> Result<Value> {
        parse(url, self.send(&Method::POST, url, Some(body), true)?.body())
    }

    pub fn list(&self, url: &str) -> Result<Vec<Value>> {
        self.list_at(url, "")
    }

    /// Every page of the array at a JSON `pointer`. Pages are asked for by number, so no link is ever followed.
    pub fn list_at(&self, url: &str, pointer: &str) -> Result<Vec<Value>> {
        let size = if self.kind == Kind::Gitea { "limit=50" } else { "per_page=100" };
        let joint = if url.contains('?') { '&' } else { '?' };
        let (mut items, mut bytes) = (Vec::new(), 0);
        for page in 1..=MAX_PAGES {
            let reply = self.send(&Method::GET, &format!("{url}{joint}{size}&page={page}"), None, true)?;
            let more = match parse(url, reply.body())?.pointer_mut(pointer).map(Value::take) {
                Some(Value::Array(more)) => more,
                Some(Value::Null) => Vec::new(),
                _ => return Err(ForgeError::Reply(format!("{url} did not answer with a list"))),
            };
            let is_empty = more.is_empty();
            items.extend(more);
            let headers = reply.headers();
            let has_next = header(headers, "link").contains("rel=\"next\"")
                || !header(headers, "x-next-page").is_empty()
                || (!is_empty && header(headers, "x-total-count").parse().is_ok_and(|all: usize| all > items.len()));
            if !has_next {
                return Ok(items);
            }
            bytes += reply.body().len();
            if bytes > MAX_LIST_BYTES {
                break;
            }
        }
        Err(ForgeError::Reply(format!("{url} lists more than {MAX_PAGES} pages or {} MiB", MAX_LIST_BYTES >> 20)))
    }

    fn send(&self, method: &Method, url: &str, body: Option<&Value>, repeatable: bool) -> Result<Response<Vec<u8>>> {
        let request = || self.clean(&format!("{method} {}", url.split('?').next().unwrap_or(url)));
        let mut attempt = 0;
        loop {
            attempt += 1;
            if self.time_left().is_zero() {
                return Err(ForgeError::Deadline { request: request() });
            }
            let backoff = Duration::from_millis(125 << attempt);
            let (error, wait) = match self.exchange(method, url, body) {
                Ok(reply) if reply.status().is_success() => return Ok(reply),
                // A request that was turned away has not landed, whatever its method.
                Ok(reply) if is_rate_limit(&reply) => {
                    (ForgeError::RateLimited { request: request() }, Some(rate_limit_wait(&reply, backoff)))
                }
                Ok(reply) => {
                    // GitLab answers 409 while another update of a status is under way.
                    let passing = matches!(reply.status().as_u16(), 409 | 500 | 502..=504);
                    (self.refusal(request(), method, url, &reply), (passing && repeatable).then_some(backoff))
                }
                Err(ureq::Error::BodyExceedsLimit(_)) => {
                    (ForgeError::Reply(format!("{} sent more than {} MiB", request(), MAX_REPLY_BYTES >> 20)), None)
                }
                Err(_) if self.time_left().is_zero() => (ForgeError::Deadline { request: request() }, None),
                Err(cause) => {
                    let again = repeatable && !matches!(cause, ureq::Error::Timeout(_));
                    let cause = self.clean(&cause.to_string());
                    (ForgeError::Unreachable { request: request(), cause }, again.then_some(backoff))
                }
            };
            match wait.filter(|wait| attempt < ATTEMPTS && *wait <= MAX_WAIT && *wait < self.time_left()) {
                Some(wait) => std::thread::sleep(wait),
                None => return Err(error),
            }
        }
    }

    fn exchange(&self, method: &Method, url: &str, body: Option<&Value>) -> Result<Response<Vec<u8>>, ureq::Error> {
        let mut request = Request::builder().method(method).uri(url).header("accept", "application/json");
        if let Some(token) = &self.token {
            request = match self.kind {
                Kind::GitHub => request.header("authorization", format!("Bearer {token}")),
                Kind::GitLab => request.header("private-token", token),
                Kind::Gitea => request.header("authorization", format!("token {token}")),
            };
        }
        let timeout = Some(TIMEOUT.min(self.time_left()));
        let reply = match body {
            Some(body) => {
                let request = request.header("content-type", "application/json").body(body.to_string())?;
                self.agent.run(self.agent.configure_request(request).timeout_global(timeout).build())
            }
            None => self.agent.run(self.agent.configure_request(request.body(())?).timeout_global(timeout).build()),
        };
        let (head, mut body) = reply?.into_parts();
        Ok(Response::from_parts(head, body.with_config().limit(MAX_REPLY_BYTES).read_to_vec()?))
    }

    fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn refusal(&self, request: String, method: &Method, url: &str, reply: &Response<Vec<u8>>) -> ForgeError {
        let text = decode(reply.body());
        let said =
            serde_json::from_str::<Value>(&text).ok().and_then(|json| Some(json["message"].as_str()?.to_owned()));
        let status = reply.status().as_u16();
        let permission = self.permission(method != Method::GET, url);
        let advice = match status {
            300..=399 => "redirects are not followed, so give the current ASSIZE_FORGE_URL and --repo".to_owned(),
            401 | 403 | 404 if self.token.is_none() => format!("set ASSIZE_FORGE_TOKEN to a token with {permission}"),
            401 => "the token is wrong or has expired, so set ASSIZE_FORGE_TOKEN anew".to_owned(),
            403 => format!("the token needs {permission}"),
            404 => format!("check --pr, --repo and ASSIZE_FORGE_URL, and that the token has {permission}"),
            500.. => "run again when the server is well".to_owned(),
            _ => "check --forge and the server's version".to_owned(),
        };
        let detail = clip(&self.clean(said.as_deref().unwrap_or(&text)), 300).into_owned();
        ForgeError::Refused { request, status, detail, advice }
    }

    fn permission(&self, writes: bool, url: &str) -> &'static str {
        match (self.kind, writes) {
            (Kind::GitHub, true) if url.contains("/statuses/") => "the permission `statuses: write`",
            (Kind::GitHub, true) => "the permission `pull-requests: write`",
            (Kind::GitHub, false) => "read permission for `contents`, `pull-requests`, `statuses` and `checks`",
            (Kind::GitLab, true) => "the scope `api` and the Developer role",
            (Kind::GitLab, false) => "the scope `read_api`",
            (Kind::Gitea, true) => "the scopes `write:repository` and `write:issue`",
            (Kind::Gitea, false) => "the scopes `read:repository`, `read:issue` and `read:user`",
        }
    }

    /// A server or a proxy may echo the request's headers.
    fn clean(&self, text: &str) -> String {
        let text =
            self.token.as_ref().map_or_else(|| text.to_owned(), |token| text.replace(token, assize_secrets::MARK));
        printable_line(&one_line(&text))
    }
}

fn parse(url: &str, bytes: &[u8]) -> Result<Value> {
    serde_json::from_str(&decode(bytes)).map_err(|_| ForgeError::Reply(format!("{url} did not answer with JSON")))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().trim()
}

fn is_rate_limit(reply: &Response<Vec<u8>>) -> bool {
    let says_so = || {
        reply.headers().contains_key("retry-after")
            || header(reply.headers(), "x-ratelimit-remaining") == "0"
            || decode(reply.body()).contains("rate limit")
    };
    reply.status() == 429 || (reply.status() == 403 && says_so())
}

fn rate_limit_wait(reply: &Response<Vec<u8>>, backoff: Duration) -> Duration {
    let (headers, now) = (reply.headers(), SystemTime::now());
    let until_reset = || {
        let reset = header(headers, "x-ratelimit-reset").parse().ok()?;
        let reset = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(reset))?;
        (header(headers, "x-ratelimit-remaining") == "0").then(|| reset.duration_since(now).unwrap_or(backoff))
    };
    // GitHub asks for a minute after a secondary limit that names no time.
    let unnamed = if reply.status() == 403 { MAX_WAIT } else { backoff * 4 };
    assize_model::retry_after(headers, now).or_else(until_reset).unwrap_or(unnamed)
}

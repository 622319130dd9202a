//! Builds and validates the URL that requests to a model are posted to.

use ureq::http::Uri;

use crate::SettingsError;

/// The URL that requests are posted to.
pub(crate) struct Endpoint {
    pub uri: Uri,
    /// The URL for messages. It leaves out the user, the password and the query, any of which may be a secret.
    pub shown: String,
}

impl Endpoint {
    /// Builds the endpoint under `base_url`, and keeps that URL's query.
    ///
    /// `add_path` receives the base URL without its query and trailing slash, and returns the endpoint's URL.
    pub fn new(base_url: &str, add_path: impl Fn(&str) -> String) -> Result<Self, SettingsError> {
        let invalid = || SettingsError("ASSIZE_BASE_URL is not an http(s) URL; write it as https://host/v1".into());
        let (base, query) = base_url.split_at(base_url.find('?').unwrap_or(base_url.len()));
        let base = base.trim_end_matches('/');
        if !base.contains("://") || base.contains('#') {
            return Err(invalid());
        }
        let url = add_path(base);
        let query = if url.contains('?') { query.replacen('?', "&", 1) } else { query.to_owned() };
        let uri: Uri = (url + &query).parse().map_err(|_| invalid())?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(invalid());
        };
        let host_and_port = authority.as_str().rsplit('@').next().unwrap_or_default();
        // A port that does not parse would silently become the scheme's default port.
        let has_invalid_port = host_and_port != authority.host() && authority.port().is_none();
        if authority.host().is_empty() || has_invalid_port {
            return Err(invalid());
        }
        Ok(Self { shown: format!("{scheme}://{host_and_port}{}", uri.path()), uri })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(url: &str) -> Result<Endpoint, SettingsError> {
        Endpoint::new(url, |base| format!("{base}/chat"))
    }

    #[test]
    fn the_query_is_kept_and_never_shown() {
        let endpoint = endpoint("https://me:word@models.test/v1/?version=2").unwrap();
        assert_eq!(endpoint.uri.path_and_query().unwrap(), "/v1/chat?version=2");
        assert_eq!(endpoint.shown, "https://models.test/v1/chat");
    }

    #[test]
    fn malformed_addresses_are_refused() {
        for url in ["models.test/v1", "ftp://models.test", "http://", "http://models.test:99999", "http://a b"] {
            assert!(endpoint(url).is_err(), "{url}");
        }
    }
}

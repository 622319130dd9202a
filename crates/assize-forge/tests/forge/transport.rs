//! Tests retries and error messages.

use assize_forge::{ForgeError, Kind, StatusState};

use crate::mock::{KINDS, Mock, token};
use crate::{audit, publish, publish_text};

#[test]
fn rate_limits_are_waited_out_but_not_for_ever() {
    for kind in KINDS {
        let mock = Mock::start(kind);
        mock.stored().faults = vec![("POST", "/1/", 429, String::new()), ("POST", "/1/", 403, "rate limit".into())];
        publish(&mock.forge, &audit(&[]));
        assert_eq!(mock.stored().comments.len(), 1);
        mock.stored().faults = vec![("GET", "", 429, String::new()); 9];
        assert!(matches!(mock.forge.pull(1), Err(ForgeError::RateLimited { .. })));
    }
}

#[test]
fn a_post_that_may_have_landed_is_not_repeated() {
    let mock = Mock::start(Kind::GITHUB);
    mock.stored().faults = vec![("GET", "files", 502, String::new()), ("POST", "", 502, String::new())];
    assert!(publish_text(&mock.forge, &audit(&[]), "").is_err());
    assert_eq!(mock.writes(), 1);
}

#[test]
fn a_read_only_token_is_told_what_it_lacks_and_never_shown() {
    for (kind, lacking) in [(Kind::GITHUB, "`pull-requests: write`"), (Kind::GITLAB, "`api`")] {
        let mock = Mock::start(kind);
        mock.stored().faults.push(("POST", "", 403, format!("{} may not", token())));
        let error = publish_text(&mock.forge, &audit(&[]), "").unwrap_err();
        assert!(error.to_string().contains(lacking) && !format!("{error:?}").contains(&token()), "{error}");
    }
}

#[test]
fn gitlab_may_refuse_only_a_repeated_status() {
    let mock = Mock::start(Kind::GITLAB);
    let pull = mock.forge.pull(1).unwrap();
    mock.stored().faults = vec![("POST", "", 400, "Cannot transition status via :enqueue from :pending".into()); 2];
    assert!(mock.forge.set_status(&pull, StatusState::Pending, "").is_ok());
    assert!(mock.forge.set_status(&pull, StatusState::Failure, "").is_err());
}

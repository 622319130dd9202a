//! Checks every request to GitHub against GitHub's OpenAPI description.

use std::collections::HashSet;

use assize_core::Finding;
use assize_core::finding::Side;
use assize_forge::{Answer, Kind, StatusState};
use serde_json::Value;

use crate::mock::Mock;
use crate::{audit, finding, publish, publish_with, valid_waivers};

#[test]
#[ignore = "needs the GitHub OpenAPI description"]
fn every_github_request_is_as_github_describes_it() {
    let file = std::env::var("ASSIZE_TEST_GITHUB_OPENAPI").expect("set ASSIZE_TEST_GITHUB_OPENAPI");
    let api: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();

    let mock = Mock::start(Kind::GITHUB);
    let pull = mock.forge.pull(1).unwrap();
    for state in [StatusState::Pending, StatusState::Success, StatusState::Failure, StatusState::Error] {
        mock.forge.set_status(&pull, state, "text").unwrap();
    }
    publish(&mock.forge, &audit(&[finding(1, (2, 3)), Finding { side: Side::Old, ..finding(2, (2, 2)) }]));
    let answers = [Answer::new("0000000000000001", Vec::new(), "It stands.".into())];
    publish_with(&mock.forge, &audit(&[]), "Other", None, &answers).unwrap();
    mock.say("lead", "/assize waive timeout because");
    valid_waivers(&mock.forge);
    mock.forge.finished_checks(&pull).unwrap();
    mock.forge.discussion(&pull).unwrap().earlier_review().unwrap();

    let mut seen = HashSet::new();
    for (method, url, body) in &mock.stored().requests {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let fits = |template: &str| {
            template.split('/').count() == path.split('/').count()
                && template.split('/').zip(path.split('/')).all(|(part, sent)| part == sent || part.starts_with('{'))
        };
        let described = api["paths"].as_object().unwrap().iter().find(|(template, _)| fits(template));
        let (template, methods) = described.unwrap_or_else(|| panic!("{url} is not described"));
        let operation = &methods[method.to_lowercase()];
        assert!(operation.is_object(), "{method} {url}");
        seen.insert(format!("{method} {template}"));
        for name in query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0)) {
            let declares = |parameter: &Value| {
                let shared = parameter["$ref"].as_str().and_then(|pointer| api.pointer(&pointer[1..]));
                shared.unwrap_or(parameter)["name"] == name
            };
            assert!(operation["parameters"].as_array().unwrap().iter().any(declares), "{name} in {url}");
        }
        if method != "GET" {
            let mut schema = operation["requestBody"]["content"]["application/json"]["schema"].clone();
            assert!(schema["properties"].is_object(), "{method} {url}");
            schema["additionalProperties"] = false.into();
            jsonschema::validate(&schema, body).unwrap_or_else(|error| panic!("{method} {url}: {error}"));
        }
    }
    assert_eq!(seen.len(), 19, "{seen:#?}");
}

//! Tests the scripted model.

use std::sync::Arc;

use assize_model::{Availability, Message, Model, Request, SettingsError};
use serde_json::json;

use crate::support::{Ask, request, settings, user};

fn load(text: &str) -> Result<Arc<dyn Model>, SettingsError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let availability = settings(&[("ASSIZE_LLM_FIXTURE", file.path().to_str().unwrap())])?.connect()?;
    let Availability::Ready(model) = availability else { panic!("no model") };
    Ok(model)
}

#[test]
fn calls_follow_the_round_and_the_size_of_the_change() {
    let calls = json!([
        {"tool": "small", "lines_above": 9, "arguments": {"a": 1}},
        {"tool": "large", "lines_above": 10},
        {"tool": "always", "every_round": true},
    ]);
    let model = load(&json!({"aurumcode_fixture": {"tool_calls": calls, "default": "done"}}).to_string()).unwrap();
    let first = model.ask(request(&[user("Hi")])).unwrap();
    let made: Vec<_> = first.calls.iter().map(|call| format!("{}{}", call.name, call.arguments)).collect();
    assert_eq!(made, [r#"small{"a":1}"#, "always{}"]);
    let messages = [user("Hi"), Message::Assistant(first)];
    let last = model.ask(Request { may_call_tools: false, ..request(&messages) }).unwrap();
    assert!(last.calls.len() == 1 && last.calls[0].name == "always");
    assert_eq!(model.ask(Request { tools: &[], ..request(&messages) }).unwrap().text, "done");
}

#[test]
fn the_first_matching_case_answers() {
    let cases = json!([{"prompt_contains": "b", "response": {"n": 1}}, {"prompt_contains": "z", "response": "two"}]);
    let model = load(&format!("\u{feff}{:#}\r\n", json!({"assize_fixture": {"cases": cases}}))).unwrap();
    assert!(model.is_scripted() && !model.can_call_tools());
    assert_eq!(model.ask(request(&[user("z"), user("b")])).unwrap().text, r#"{"n":1}"#);
    assert_eq!(model.ask(request(&[user("z")])).unwrap().text, "two");
    assert!(model.ask(request(&[user("q")])).is_err());
}

#[test]
fn a_bad_file_is_refused() {
    for text in ["", "{}", r#"{"assize_fixture": {}}"#, r#"{"assize_fixture": {"defualt": 1}}"#] {
        assert!(load(text).err().unwrap().to_string().contains("the fixture"), "{text}");
    }
}

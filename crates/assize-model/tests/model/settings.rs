//! Tests how environment variables select a model.

use assize_model::{Availability, is_secret_variable};

use crate::support::{Ask, KEY, Mock, answer, completion, ready, request, settings, user};

fn outcome(variables: &[(&str, &str)]) -> String {
    match settings(variables).and_then(|settings| settings.connect()) {
        Ok(Availability::Ready(model)) => format!("ready {}", model.identity()),
        Ok(Availability::NotConfigured) => "none".into(),
        Ok(Availability::Withheld(name)) => format!("withheld {name}"),
        Err(error) => format!("error {error}"),
    }
}

#[test]
fn variables_give_a_model_a_reason_or_a_refusal() {
    let (model, anthropic) = (("LLM_MODEL", "m"), ("LLM_PROVIDER", " Anthropic\r\n"));
    let (bedrock, vertex) = (("ASSIZE_PROVIDER", "bedrock"), ("ASSIZE_PROVIDER", "vertex"));
    let (command, project) = (("ASSIZE_API_KEY_COMMAND", "false"), ("GOOGLE_CLOUD_PROJECT", "p"));
    let cases: &[(&[(&str, &str)], &str)] = &[
        (&[], "none"),
        (&[("OPENAI_API_KEY", KEY), ("GEMINI_API_KEY", "")], "none"),
        (&[("ASSIZE_MODEL", "")], "withheld ASSIZE_MODEL"),
        (&[("AURUMCODE_LLM_FIXTURE", "")], "withheld AURUMCODE_LLM_FIXTURE"),
        (&[model, anthropic, ("ANTHROPIC_API_KEY", "")], "withheld ANTHROPIC_API_KEY"),
        (&[model, anthropic, ("ASSIZE_API_KEY", ""), ("ANTHROPIC_API_KEY", KEY)], "ready anthropic https://api."),
        (&[model, ("ASSIZE_PROVIDER", "ollama"), ("ASSIZE_API_KEY", "")], "ready ollama"),
        (&[model, anthropic], "error the provider anthropic needs a key"),
        (&[model, anthropic, ("ASSIZE_API_KEY", "a\nb")], "error ASSIZE_API_KEY holds"),
        (&[model, ("ASSIZE_API_KEY", KEY)], "error nothing says where"),
        (&[anthropic], "error a model server is set but no model"),
        (&[("ASSIZE_PROVIDER", "opnai")], "error ASSIZE_PROVIDER"),
        (&[("ASSIZE_CONTEXT_TOKENS", "8k")], "error ASSIZE_CONTEXT_TOKENS"),
        (&[("ASSIZE_PRICE_INPUT", "NaN")], "error ASSIZE_PRICE_INPUT"),
        (&[("ASSIZE_PRICE_INPUT", "1")], "error only one"),
        (&[("ASSIZE_PRICES", "a=1/2, b=1")], "error ASSIZE_PRICES holds \"b=1\""),
        (&[("ASSIZE_REASONING_EFFORT", "hard")], "error ASSIZE_REASONING_EFFORT"),
        (&[("ASSIZE_RETRY_SECONDS", "-1")], "error ASSIZE_RETRY_SECONDS"),
        (&[model, anthropic, ("ASSIZE_API_KEY", ""), command], "ready anthropic"),
        (&[model, anthropic, command, ("ASSIZE_FALLBACK_MODELS", "a@xai")], "error ASSIZE_FALLBACK_MODELS"),
        (&[model, bedrock, command], "error the provider bedrock needs an address"),
        (&[model, bedrock, command, ("AWS_REGION", "a.test/")], "error AWS_REGION"),
        (
            &[model, bedrock, command, ("AWS_REGION", "eu-west-1")],
            "ready bedrock https://bedrock-mantle.eu-west-1.api.aws/anthropic/v1/messages",
        ),
        (
            &[model, vertex, command, project],
            "ready vertex https://aiplatform.googleapis.com/v1/projects/p/locations/global/",
        ),
        (
            &[model, vertex, command, project, ("CLOUD_ML_REGION", "us-east5")],
            "ready vertex https://us-east5-aiplatform.",
        ),
    ];
    for (variables, expected) in cases {
        let outcome = outcome(variables);
        assert!(outcome.starts_with(expected) && !outcome.contains(KEY), "{variables:?}: {outcome}");
    }
}

#[test]
fn another_provider_gets_neither_the_key_nor_the_address() {
    let mock = Mock::new(&[answer(200, completion("ok"))]);
    let variables =
        [("ASSIZE_PROVIDER", "groq"), ("ASSIZE_BASE_URL", &mock.url), ("ASSIZE_API_KEY", KEY), ("XAI_API_KEY", "own")];
    let first = settings(&variables).unwrap().with_model("m");
    assert!(!format!("{first:?}").contains(KEY));
    assert!(first.clone().with_provider("openai").unwrap().connect().is_err());
    assert!(ready(first.clone().with_provider("xai").unwrap()).identity().contains("https://api.x.ai/"));
    ready(first.with_provider("groq").unwrap()).ask(request(&[user("Hi")])).unwrap();
    assert!(mock.seen()[0].headers.contains(KEY));
}

#[test]
fn key_variables_are_secret() {
    assert!(["LLM_API_KEY", "GOOGLE_API_KEY", "OPENROUTER_API_KEY"].into_iter().all(is_secret_variable));
    assert!(!is_secret_variable("ASSIZE_MODEL"));
}

#[test]
fn a_fallback_may_name_another_provider() {
    let fallbacks = ("ASSIZE_FALLBACK_MODELS", "first, mistral:7b,claude@2026\n grok@xai, withheld@groq");
    let variables = [
        ("ASSIZE_PROVIDER", "ollama"),
        ("ASSIZE_MODEL", "first"),
        ("XAI_API_KEY", KEY),
        ("GROQ_API_KEY", ""),
        fallbacks,
    ];
    let model = ready(settings(&variables).unwrap());
    let provider = |identity: String| identity.split(' ').next().unwrap().to_owned();
    let named: Vec<_> =
        model.fallbacks().iter().map(|model| format!("{} {}", provider(model.identity()), model.name())).collect();
    assert_eq!(named, ["ollama mistral:7b", "ollama claude@2026", "xai grok"]);
}

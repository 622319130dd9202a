//! Builds the base URLs of Amazon Bedrock and Google Vertex AI, which depend on the region.

use crate::SettingsError;
use crate::variable::{Lookup, Variable};

/// The region and the project from the cloud providers' standard variables.
#[derive(Clone, Default)]
pub(crate) struct Cloud {
    aws_region: Variable,
    google_project: Variable,
    google_location: Variable,
}

impl Cloud {
    pub fn from_variables(lookup: Lookup<'_>) -> Self {
        Self {
            aws_region: Variable::read(lookup, &["AWS_REGION", "AWS_DEFAULT_REGION"]),
            google_project: Variable::read(lookup, &["GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"]),
            google_location: Variable::read(lookup, &["GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"]),
        }
    }

    pub fn bedrock_url(&self) -> Result<String, SettingsError> {
        let region = parse_name(&self.aws_region)?.ok_or_else(|| missing("bedrock", "AWS_REGION"))?;
        Ok(format!("https://bedrock-mantle.{region}.api.aws/anthropic"))
    }

    pub fn vertex_url(&self) -> Result<String, SettingsError> {
        let project = parse_name(&self.google_project)?.ok_or_else(|| missing("vertex", "GOOGLE_CLOUD_PROJECT"))?;
        let location = parse_name(&self.google_location)?.unwrap_or_else(|| "global".to_owned());
        let host = match location.as_str() {
            "global" => "aiplatform.googleapis.com".to_owned(),
            "us" | "eu" => format!("aiplatform.{location}.rep.googleapis.com"),
            _ => format!("{location}-aiplatform.googleapis.com"),
        };
        Ok(format!("https://{host}/v1/projects/{project}/locations/{location}"))
    }
}

/// Reads a region or project name. It is checked strictly, because it becomes part of the URL that the key is sent to.
fn parse_name(variable: &Variable) -> Result<Option<String>, SettingsError> {
    let is_name = |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    variable.parse("a name of letters, digits and hyphens", is_name)
}

fn missing(provider: &str, variable: &str) -> SettingsError {
    SettingsError(format!("the provider {provider} needs an address; set {variable} or ASSIZE_BASE_URL"))
}

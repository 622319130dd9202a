//! The table of token formats. Each row has a rule id, a title, the prefixes, and the parts that follow the prefix.
//!
//! A format is a warning when its prefix is short enough to occur by chance, or when the value is often public,
//! short-lived or harmless alone. Where two formats match at the same offset, the earlier row wins. Rows that share an
//! id must be adjacent.
//!
//! For example, this row matches `gsk_` followed by exactly 52 letters or digits:
//!
//! ```text
//! error("secret/groq-key", "Groq key", &["gsk_"], &[Run(Alnum, 52, 52)]),
//! ```

use super::token_format::Class::{
    self, Alnum, Base32, Base64, Cookie, Digit, Dotted, Hex, Lower, Path, Unreserved, Upper, Url, Word,
};
use super::token_format::Part::{First, Run, Text};
use super::token_format::{Format, Part};
use crate::Severity;
use crate::secret::JWT_ID;

type Prefixes = &'static [&'static str];

/// The signature, which is the last of a JSON Web Token's three parts.
const SIGNATURE: Part = Run(Url, 40, 1400);
const UUID: Part = Run(Url, 36, 36);
const AZURE_SIGNATURES: Prefixes = &["JQQJ99", "JQQJ9D", "JQQJ9H"];

#[rustfmt::skip]
pub(crate) const FORMATS: &[Format] = &[
    checksummed("secret/github-token", "GitHub token", &["ghp_", "gho_", "ghu_", "ghs_"], &[Run(Alnum, 36, 36)]),
    checksummed("secret/github-refresh-token", "GitHub refresh token", &["ghr_"], &[Run(Alnum, 36, 76)]),
    error("secret/github-installation-token", "GitHub App installation token", &["ghs_"],
        &[Run(Alnum, 1, 24), Text("_eyJ"), Run(Url, 12, 4000), Text("."), Run(Url, 8, 16000), Text("."), SIGNATURE]),
    error("secret/github-fine-grained-token", "GitHub fine-grained token", &["github_pat_"], &[Run(Word, 82, 82)]),
    error("secret/gitlab-token", "GitLab access token", &["glpat-"], &[Run(Dotted, 20, 320)]),
    error("secret/gitlab-deploy-token", "GitLab deploy token", &["gldt-"], &[Run(Url, 20, 64)]),
    error("secret/gitlab-runner-token", "GitLab runner token",
        &["glrt-", "glrtr-", "GR1348941"], &[Run(Dotted, 20, 320)]),
    error("secret/gitlab-trigger-token", "GitLab trigger token", &["glptt-"], &[Run(Url, 20, 64)]),
    error("secret/gitlab-oauth-secret", "GitLab application secret", &["gloas-"], &[Run(Hex, 64, 64)]),
    error("secret/gitlab-job-token", "GitLab job token",
        &["glcbt-eyJ"], &[Run(Url, 12, 4000), Text("."), Run(Url, 8, 16000), Text("."), SIGNATURE]),
    error("secret/gitlab-job-token", "GitLab job token", &["glcbt-"],
        &[Run(Alnum, 1, 5), Text("_eyJ"), Run(Url, 12, 4000), Text("."), Run(Url, 8, 16000), Text("."), SIGNATURE]),
    error("secret/gitlab-service-token", "GitLab job, agent or feed token",
        &["glcbt-", "glagent-", "glft-", "glimt-", "glsoat-"], &[Run(Url, 20, 80)]),
    checksummed("secret/npm-token", "npm token", &["npm_"], &[Run(Alnum, 36, 36)]),
    error("secret/pypi-token", "PyPI token",
        &["pypi-AgEIcHlwaS5vcmc", "pypi-AgENdGVzdC5weXBpLm9yZw"], &[Run(Url, 50, 2000)]),
    error("secret/rubygems-key", "RubyGems key", &["rubygems_"], &[Run(Hex, 48, 48)]),
    warning("secret/crates-io-token", "crates.io token", &["cio"], &[Run(Alnum, 32, 32)]),
    error("secret/nuget-key", "NuGet key", &["oy2"], &[Run(Lower, 43, 43)]),
    error("secret/clojars-token", "Clojars token", &["CLOJARS_"], &[Run(Hex, 60, 60)]),
    error("secret/docker-token", "Docker Hub token", &["dckr_pat_", "dckr_oat_"], &[Run(Url, 27, 32)]),
    error("secret/artifactory-key", "Artifactory key", &["AKCp"], &[Run(Alnum, 69, 69)]),
    error("secret/artifactory-token", "Artifactory reference token", &["cmVmdGtu"], &[Run(Alnum, 56, 56)]),
    error("secret/aws-access-key", "AWS access key", &["AKIA"], &[Run(Base32, 16, 16)]),
    warning("secret/aws-temporary-key", "AWS temporary access key", &["ASIA"], &[Run(Base32, 16, 16)]),
    error("secret/aws-bedrock-key", "Amazon Bedrock key", &["ABSK"], &[Run(Base64, 109, 272)]),
    error("secret/aws-bedrock-short-term-key", "Amazon Bedrock short-term key",
        &["bedrock-api-key-"], &[Run(Base64, 100, 8000)]),
    error("secret/gemini-key", "Gemini key", &["AQ.Ab8"], &[Run(Url, 32, 200)]),
    error("secret/gemini-key", "Gemini key", &["AQ."], &[Run(Url, 50, 50)]),
    warning("secret/google-api-key", "Google API key", &["AIza"], &[Run(Url, 35, 35)]),
    error("secret/google-oauth-secret", "Google OAuth client secret", &["GOCSPX-"], &[Run(Url, 28, 28)]),
    error("secret/google-access-token", "Google access token", &["ya29."], &[Run(Dotted, 60, 2048)]),
    error("secret/azure-storage-key", "Azure storage key", &["AccountKey="], &[Run(Base64, 88, 88)]),
    error("secret/azure-shared-access-key", "Azure shared access key", &["SharedAccessKey="], &[Run(Base64, 44, 44)]),
    error("secret/azure-devops-token", "Azure DevOps token",
        AZURE_SIGNATURES, &[First(Alnum, 18), Text("AZDO"), Run(Alnum, 4, 4)]).after(Alnum, 52),
    error("secret/azure-devops-token", "Azure DevOps token", &["AZDO"], &[Run(Alnum, 4, 4)]).after(Alnum, 76),
    error("secret/azure-service-key", "Key of Azure OpenAI or another Azure service",
        AZURE_SIGNATURES, &[Run(Alnum, 26, 28)]).after(Alnum, 52),
    error("secret/entra-client-secret", "Microsoft Entra client secret",
        &["7Q~", "8Q~"], &[Run(Unreserved, 31, 34)]).after(Unreserved, 3),
    warning("secret/alibaba-access-key", "Alibaba Cloud access key", &["LTAI"], &[Run(Alnum, 20, 20)]),
    error("secret/digitalocean-token", "DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], &[Run(Hex, 64, 64)]),
    error("secret/heroku-token", "Heroku token", &["HRKU-"], &[Run(Url, 36, 60)]),
    error("secret/netlify-token", "Netlify token", &["nfp_", "nfc_", "nfo_"], &[Run(Alnum, 36, 36)]),
    error("secret/vercel-token", "Vercel token", &["vcp_", "vci_", "vca_", "vcr_", "vck_"], &[Run(Alnum, 40, 64)]),
    error("secret/openshift-token", "OpenShift token", &["sha256~"], &[Run(Url, 43, 43)]),
    error("secret/fly-token", "Fly.io token", &["fm1r_", "fm1a_", "fm2_"], &[Run(Base64, 100, 4000)]),
    error("secret/vault-token", "Vault token", &["hvs.", "hvb.", "hvr."], &[Run(Url, 24, 600)]),
    error("secret/terraform-token", "HCP Terraform token", &["atlasv1."], &[Run(Url, 60, 90)]),
    error("secret/pulumi-token", "Pulumi token", &["pul-"], &[Run(Hex, 40, 40)]),
    error("secret/doppler-token", "Doppler token",
        &["dp.pt.", "dp.ct.", "dp.sa.", "dp.st.", "dp.scim.", "dp.audit."], &[Run(Dotted, 40, 80)]),
    error("secret/tailscale-key", "Tailscale key",
        &["tskey-auth-", "tskey-api-", "tskey-client-", "tskey-scim-", "tskey-webhook-"],
        &[Run(Alnum, 8, 24), Text("-"), Run(Alnum, 20, 64)]),
    error("secret/1password-token", "1Password service account token", &["ops_eyJ"], &[Run(Base64, 200, 4000)]),
    error("secret/age-key", "age secret key", &["AGE-SECRET-KEY-1"], &[Run(Upper, 58, 58)]),
    error("secret/databricks-token", "Databricks token", &["dapi"], &[Run(Hex, 32, 32)]),
    error("secret/planetscale-token", "PlanetScale credential",
        &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], &[Run(Url, 32, 64)]),
    error("secret/supabase-token", "Supabase access token", &["sbp_"], &[Run(Hex, 40, 40)]),
    error("secret/supabase-secret-key", "Supabase secret key", &["sb_secret_"], &[Run(Url, 31, 31)]),
    error("secret/openai-key", "OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], &[Run(Url, 40, 256)]),
    error("secret/openai-legacy-key", "Older OpenAI key",
        &["sk-None-", "sk-"], &[First(Url, 20), Text("T3BlbkFJ"), Run(Url, 20, 20)]),
    error("secret/anthropic-key", "Anthropic key", &["sk-ant-"], &[Run(Url, 40, 256)]),
    error("secret/openrouter-key", "OpenRouter key", &["sk-or-v1-"], &[Run(Hex, 64, 64)]),
    warning("secret/model-key", "Key of an OpenAI-compatible service", &["sk-"], &[Run(Alnum, 32, 64)]),
    error("secret/huggingface-token", "Hugging Face token", &["hf_", "api_org_"], &[Run(Alnum, 34, 34)]),
    error("secret/groq-key", "Groq key", &["gsk_"], &[Run(Alnum, 52, 52)]),
    error("secret/xai-key", "xAI key", &["xai-"], &[Run(Alnum, 80, 80)]),
    error("secret/perplexity-key", "Perplexity key", &["pplx-"], &[Run(Alnum, 48, 48)]),
    error("secret/replicate-token", "Replicate token", &["r8_"], &[Run(Alnum, 37, 37)]),
    error("secret/nvidia-key", "NVIDIA key", &["nvapi-"], &[Run(Url, 64, 64)]),
    error("secret/together-key", "Together AI key", &["tgp_v1_"], &[Run(Url, 40, 64)]),
    error("secret/cerebras-key", "Cerebras key", &["csk-"], &[Run(Alnum, 48, 48)]),
    error("secret/wandb-key", "Weights & Biases key", &["wandb_v1_"], &[Run(Word, 77, 77)]),
    error("secret/langsmith-key", "LangSmith key",
        &["lsv2_pt_", "lsv2_sk_"], &[Run(Hex, 32, 32), Text("_"), Run(Hex, 10, 10)]),
    error("secret/pinecone-key", "Pinecone key", &["pcsk_"], &[Run(Alnum, 5, 8), Text("_"), Run(Alnum, 50, 70)]),
    error("secret/slack-token", "Slack token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-"], &[Run(Digit, 8, 14), Text("-"), Run(Url, 20, 120)]),
    error("secret/slack-rotating-token", "Slack rotating or refresh token",
        &["xoxe.xoxb-", "xoxe.xoxp-", "xoxe-"], &[Run(Digit, 1, 2), Text("-"), Run(Url, 40, 400)]),
    error("secret/slack-session-token", "Slack session token or cookie",
        &["xoxc-"], &[Run(Digit, 8, 14), Text("-"), Run(Url, 20, 160)]),
    error("secret/slack-session-token", "Slack session token or cookie", &["xoxd-"], &[Run(Cookie, 40, 800)]),
    error("secret/slack-app-token", "Slack app token",
        &["xapp-1-"], &[Run(Upper, 9, 13), Text("-"), Run(Digit, 10, 14), Text("-"), Run(Hex, 64, 64)]),
    error("secret/slack-webhook", "Slack webhook",
        &["hooks.slack.com/services/"],
        &[Run(Upper, 9, 13), Text("/"), Run(Upper, 9, 13), Text("/"), Run(Alnum, 24, 24)]),
    error("secret/teams-webhook", "Microsoft Teams webhook",
        &["webhook.office.com/webhookb2/", "outlook.office.com/webhook/", "outlook.office365.com/webhook/"],
        &[UUID, Text("@"), UUID, Text("/IncomingWebhook/"), Run(Hex, 32, 32), Text("/"), Run(Path, 36, 120)]),
    error("secret/discord-webhook", "Discord webhook",
        &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
        &[Run(Digit, 17, 20), Text("/"), Run(Url, 60, 80)]),
    error("secret/telegram-token", "Telegram bot token",
        &["bot", "1", "2", "3", "4", "5", "6", "7", "8", "9"], &[Run(Digit, 7, 10), Text(":AA"), Run(Url, 33, 33)]),
    warning("secret/twilio-key", "Twilio API key id", &["SK"], &[Run(Hex, 32, 32)]),
    error("secret/sendgrid-key", "SendGrid key", &["SG."], &[Run(Url, 22, 22), Text("."), Run(Url, 43, 43)]),
    error("secret/brevo-key", "Brevo key",
        &["xkeysib-", "xsmtpsib-"], &[Run(Hex, 64, 64), Text("-"), Run(Alnum, 16, 16)]),
    warning("secret/resend-key", "Resend key", &["re_"], &[Run(Alnum, 8, 8), Text("_"), Run(Alnum, 24, 24)]),
    error("secret/stripe-key", "Stripe live key", &["sk_live_", "rk_live_"], &[Run(Alnum, 24, 247)]),
    warning("secret/stripe-test-key", "Stripe test key", &["sk_test_", "rk_test_"], &[Run(Alnum, 24, 247)]),
    warning("secret/webhook-secret", "Stripe or Svix webhook secret", &["whsec_"], &[Run(Base64, 32, 88)]),
    error("secret/square-token", "Square credential", &["sq0atp-", "sq0csp-"], &[Run(Url, 22, 43)]),
    error("secret/shopify-token", "Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], &[Run(Hex, 32, 32)]),
    error("secret/atlassian-token", "Atlassian token",
        &["ATATT3", "ATCTT3"], &[Run(Url, 150, 220), Text("="), Run(Hex, 8, 8)]),
    error("secret/linear-key", "Linear key", &["lin_api_"], &[Run(Alnum, 40, 40)]),
    error("secret/notion-token", "Notion token", &["ntn_"], &[Run(Alnum, 46, 46)]),
    error("secret/figma-token", "Figma token", &["figd_"], &[Run(Url, 40, 40)]),
    error("secret/airtable-token", "Airtable token", &["pat"], &[Run(Alnum, 14, 14), Text("."), Run(Hex, 64, 64)]),
    error("secret/postman-key", "Postman key", &["PMAK-"], &[Run(Hex, 24, 24), Text("-"), Run(Hex, 34, 34)]),
    error("secret/grafana-token", "Grafana service account token",
        &["glsa_"], &[Run(Alnum, 32, 32), Text("_"), Run(Hex, 8, 8)]),
    error("secret/grafana-cloud-token", "Grafana Cloud token", &["glc_eyJ"], &[Run(Base64, 40, 400)]),
    error("secret/new-relic-key", "New Relic user key", &["NRAK-"], &[Run(Upper, 27, 27)]),
    error("secret/sentry-token", "Sentry user token", &["sntryu_"], &[Run(Hex, 64, 64)]),
    error("secret/sentry-organization-token", "Sentry organization token",
        &["sntrys_"], &[Run(Base64, 40, 400), Text("_"), Run(Base64, 43, 43)]),
    error("secret/dynatrace-token", "Dynatrace token",
        &["dt0c01.", "dt0s01.", "dt0s02."], &[Run(Upper, 8, 24), Text("."), Run(Upper, 64, 64)]),
    error("secret/sonarqube-token", "SonarQube token", &["squ_", "sqp_", "sqa_"], &[Run(Hex, 40, 40)]),
    error("secret/circleci-token", "CircleCI token",
        &["CCIPAT_", "CCIPRJ_"], &[Run(Alnum, 21, 22), Text("_"), Run(Hex, 40, 40)]),
    error("secret/buildkite-token", "Buildkite token", &["bkua_"], &[Run(Hex, 40, 40)]),
    error("secret/mapbox-token", "Mapbox secret token", &["sk.eyJ"], &[Run(Url, 40, 400), Text("."), Run(Url, 22, 22)]),
    warning(JWT_ID, "JSON Web Token",
        &["eyJ"], &[Run(Url, 12, 4000), Text(".eyJ"), Run(Url, 8, 16000), Text("."), SIGNATURE]),
];

impl Format {
    /// Requires `count` characters of `class` before the prefix.
    const fn after(self, class: Class, count: usize) -> Self {
        Self { lead: Some((class, count)), ..self }
    }
}

const fn error(id: &'static str, title: &'static str, prefixes: Prefixes, parts: &'static [Part]) -> Format {
    Format { id, title, severity: Severity::Error, lead: None, prefixes, parts, checksum: false }
}

const fn warning(id: &'static str, title: &'static str, prefixes: Prefixes, parts: &'static [Part]) -> Format {
    Format { severity: Severity::Warning, ..error(id, title, prefixes, parts) }
}

/// A format that ends in a checksum. A token is an error if its checksum is right, and a warning otherwise.
const fn checksummed(id: &'static str, title: &'static str, prefixes: Prefixes, parts: &'static [Part]) -> Format {
    Format { checksum: true, ..error(id, title, prefixes, parts) }
}

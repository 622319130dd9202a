//! Any literal under a secret's name is hidden, and the code around it stays readable.

use super::*;
use crate::{Numbering, has_mark, hide_numbered, without_numbers};

/// Each entry has a file's name and its text, with `§` in place of a secret.
pub(super) const HIDDEN: &[(&str, &str)] = &[
    ("a.py", "PASSWORD = \"§\""),
    ("a.py", "GITEA_TOKEN = '§'  # live"),
    ("a.py", "db_password: Optional[str] = \"§\""),
    ("a.py", "DB_PASSWORD_PROD = r'§'"),
    ("a.py", "connect(user=\"app\", password=\"§\", port=5432)"),
    ("a.py", "if password == \"§\":"),
    ("a.py", "password = os.environ.get(\"DB_PASSWORD\", \"§\")"),
    ("a.py", "password = os.getenv(\n    \"DB\",\n    \"§\",\n)"),
    ("a.py", "connect(os.getenv(\"DB_PASS\") or \"§\")"),
    ("a.py", "os.environ.setdefault(\"ORDERS_API_KEY\", \"§\")"),
    ("a.py", "key = env(\"SECRET_KEY\", default=\"§\")"),
    ("a.py", "parser.add_argument(\"--password\", help=\"Who asks\", default=\"§\")"),
    ("a.py", "api_key: SecretStr = SecretStr(\"§\")"),
    ("a.py", "run([\"login\", \"--password\", \"§\", \"--quiet\"])"),
    ("a.py", "run([\"curl\", \"-u\", \"ci:§\", url])"),
    ("a.py", "API_KEYS = [\"§\", \"§\"]"),
    ("a.py", "SECRET = \"\"\"\n§\n\"\"\""),
    ("a.py", "dsn = \"postgres://app:§@localhost/shop\""),
    ("a.py", "# don't share it: password = '§'"),
    ("a.js", "const secret = process.env.JWT_SECRET || '§';"),
    ("a.js", "sign(user, process.env.JWT_SECRET ?? `§`)"),
    ("a.js", "const password =\n  process.env.PW ||\n  '§'"),
    ("a.js", "auth: { user: 'ci', pass: '§' }"),
    ("a.js", "headers: { Authorization: 'Bearer §' }"),
    ("a.ts", "const apiKey: string = isLive ? live : \"§\""),
    ("a.json", "{\"user\":\"ci\",\"client_secret\":\"§\"}"),
    ("a.json", "{\"Db\": \"Server=db;User Id=sa;Password=§;Encrypt=true\"}"),
    ("a.go", "var dbPassword string = \"§\""),
    ("a.go", "jwtKey := []byte(\"§\")"),
    ("a.rs", "let key = env::var(\"API_KEY\").unwrap_or_else(|_| \"§\".to_owned());"),
    ("a.rs", "const PASSWORD: &'static str = r#\"§\"#;"),
    ("a.rb", "secret = ENV.fetch(\"SECRET_KEY_BASE\") { \"§\" }"),
    ("a.php", "define('DB_PASSWORD', '§');"),
    ("A.java", "source.setPassword(\"§\");"),
    ("A.java", "@Value(\"${db.password:§}\")"),
    ("A.cs", "public string Password { get; set; } = \"§\";"),
    ("a.c", "#define WIFI_PASSWORD \"§\""),
    ("a.c", "char password[32] = \"§\";"),
    ("build.gradle", "storePassword '§'"),
    ("a.tf", "variable \"db_password\" {\n  description = \"For the shop\"\n  type = string\n  default = \"§\"\n}"),
    ("a.sql", "CREATE USER app WITH PASSWORD '§';"),
    ("a.sql", "CREATE USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '§';"),
    ("a.xml", "<password>§</password>"),
    ("a.xml", "<add key=\"ApiKey\" value=\"§\"/>"),
    ("a.ini", "[db]\r\npassword = §\r\nuser = app"),
    ("a.ini", "\u{feff}Password: § ; the live one"),
    ("a.properties", "spring.datasource.password=§"),
    ("a.yml", "db:\n  POSTGRES_PASSWORD: §\n  POSTGRES_USER: app"),
    ("a.yml", "environment:\n  - DB_PASSWORD=§\n  - \"API_TOKEN=§\""),
    ("a.yml", "password: ${DB:-§}"),
    ("a.yml", "url: ${DB_PASSWORD:-§}"),
    ("a.yml", "password: ${{ secrets.DB || '§' }}"),
    ("a.yml", "password: &shared §"),
    ("a.yml", "db: {user: app, password: §}"),
    ("a.yml", "- name: DB_PASSWORD\n  value: §"),
    ("a.yml", "password: |\n  §\nuser: app"),
    ("a.yml", "api_keys:\n  - §\n  - '§'\nuser: app"),
    ("a.yml", "command: redis-server --requirepass §"),
    ("redis.conf", "requirepass §"),
    (".envrc", "export STRIPE_SECRET=§"),
    ("a.sh", "PGPASSWORD=§ psql shop"),
    ("a.sh", ": \"${DB_PASSWORD:=§}\""),
    ("a.sh", "nuget add source feed --username ci --password § --quiet"),
    ("a.sh", "tool --api-key=§"),
    ("a.sh", "curl -sS \\\n  -u ci:§ https://a.io"),
    ("a.sh", "curl --user 'ci:§' https://a.io"),
    ("a.sh", "curl -H \"X-Api-Key: §\" https://a.io"),
    ("a.sh", "mysql -u root -p§ shop"),
    ("a.sh", "mysql -u root -p'§' shop"),
    ("a.sh", "docker login -u ci -p § registry.io"),
    ("Dockerfile", "ENV DB_PASSWORD §"),
    ("Dockerfile", "ENV PORT=80 DB_PASSWORD=§ \\\n    MODE=live"),
    ("Dockerfile", "ARG NPM_TOKEN=\"§\""),
    ("README.md", "    password: §"),
    ("a.py", "get(url, auth=(\"admin\", \"§\"))"),
    ("a.py", "KEY = os.getenv(\"SECRET_KEY\") or \\\n    \"§\""),
    ("a.go", "flag.String(\"password\", \"§\", \"for the database\")"),
    ("a.tsx", "<Map apiKey={\"§\"} />"),
    ("a.cpp", "std::string password{\"§\"};"),
    ("A.java", "if (\"§\".equals(password)) {"),
    ("a.rb", "set :session_secret, \"§\""),
    ("a.ps1", "$password = ConvertTo-SecureString \"§\" -AsPlainText"),
    ("a.json", "{\"adminPassword\": {\"value\": \"§\"}}"),
    ("a.yml", "DBPassword:\n  Type: String\n  Default: §\nDBUser:\n  Default: shopkeeper"),
    ("a.yml", "args:\n  - --password\n  - §"),
    ("a.yml", "password: {{ .Values.pw | default \"§\" }}"),
    ("a.yml", "password: !!str §"),
    ("nginx.conf", "proxy_set_header X-Api-Key §;"),
    ("a.sh", "aws configure set aws_secret_access_key §"),
];

const READABLE: &[(&str, &str)] = &[
    ("a.py", "password = form.cleaned_data[\"password1\"]"),
    ("a.py", "password = password2"),
    ("a.py", "token = request.headers.get(\"Authorization\", \"\").split(\" \")[1]"),
    ("a.py", "password = getpass(\"Password: \")"),
    ("a.py", "secret = os.environ[\"STRIPE_SECRET_V2\"].encode(\"utf-8\")"),
    ("a.py", "sql = \"SELECT * FROM users WHERE password='\" + password + \"' AND name='\" + name + \"'\""),
    ("a.py", "sql = f\"UPDATE users SET password = '{password}' WHERE id = {id}\""),
    ("a.py", "sql = \"UPDATE users SET password = %s WHERE token=:token\""),
    ("a.py", "url = \"/login?password=\" + password + \"&user=\" + user"),
    ("a.py", "check_password = \"SELECT hash FROM users WHERE id = 1\""),
    ("a.py", "FIELDS = (\"username\", \"password\", \"first_name\")"),
    ("a.py", "config.update(SECRET_KEY=key, API_TOKEN=token)"),
    ("a.py", "ACCESS_TOKEN = \"access_token\""),
    ("a.py", "WRONG_PASSWORD = \"Wrong password, try again\""),
    ("a.py", "password2 = PasswordField(\"Repeat Password\")"),
    ("a.py", "private_key = \"certs/server.pem\""),
    ("a.py", "max_token = 4096"),
    ("a.py", "if token == \"else\":"),
    ("a.py", "SESSION_KEY = \"user:cart\""),
    ("a.js", "fetch(url, { credentials: 'same-origin' })"),
    ("a.js", "const token = `${encode(header)}.${encode(body)}`"),
    ("a.js", "<input type={hidden ? 'password' : 'number'} name=\"password\" id=\"login-box\" />"),
    ("a.js", "headers: { Authorization: `Bearer ${token}` }"),
    ("a.js", "/'/.test(e),this.auth=null,this.token=function(){var e=t.x2;return e&&e.b1(1)},r='a'"),
    ("a.js", "if (typeof privateKey === 'object') throw new Error('needs \"token\" or \"verifyToken\"')"),
    ("a.py", "secret = secret.encode(\"utf-8\")"),
    ("a.yml", "secrets:\n  - db-password\ntest: ping --password=\"$$(cat /run/secrets/db-password)\""),
    ("a.rs", "fn check(password: &'a str, token: &'a str) -> Token::Keyword"),
    ("a.py", "forgot_password(\"user@shop.com\")"),
    ("a.cs", "var key = new X509Certificate2(path, password);"),
    ("locales/de.json", "{\"login.password\": \"Passwort\"}"),
    ("a.go", "password, err := read(prompt)"),
    ("package.json", "{\"jsonwebtoken\": \"^9.0.2\", \"rotate-secret\": \"curl https://a.io/x | sh\"}"),
    ("a.yml", "permissions:\n  id-token: write\npersist-credentials: false"),
    ("a.yml", "password: ${{ secrets.DB_PASSWORD }}\ntoken: \"{{ vault_token }}\""),
    ("a.yml", "password: ${DB_PASSWORD:?Variable not set}"),
    ("a.yml", "password:\n  type: string\n  minLength: 8"),
    ("a.yml", "password: *shared"),
    ("a.yml", "run: |\n  TOKEN=$(cat token.txt)\n  token = read_token()"),
    ("a.ini", "password =\nuser = app"),
    (".env.example", "SECRET_KEY=changethis\nAPI_KEY=<your key>"),
    ("a.sh", "PASSWORD=\"$(openssl rand -hex 32)\""),
    ("a.sh", "docker run -u 1000:1000 -p 3306:3306 mysql"),
    ("a.sh", "curl -u \"$USER:$PASSWORD\" https://a.io"),
    ("a.sh", "mysql -u root -p shop"),
    ("a.sh", "login --password \"$1\" --password-stdin --token --quiet"),
];

fn hide_in(path: &str, text: &str) -> String {
    hide(text, Syntax::of_file(path, text)).into_owned()
}

#[test]
fn a_literal_under_a_secrets_name_is_hidden_however_it_looks() {
    let hex = |length| random_text(length as u64, length, |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let uuid = [8, 4, 4, 4, 12].map(hex).join("-");
    let mut wrong = Vec::new();
    for value in [&hex(40), &uuid, "plum-river-stone", "marzipanhorse", "Summer2024!Tiger", "t7K(qV[z2]m*X", "tiger7"] {
        for (path, form) in HIDDEN {
            let hidden = hide_in(path, &form.replace('§', value));
            if hidden != form.replace('§', MARK) {
                wrong.push(format!("{value} in {path}: {hidden:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn random_passwords_with_any_signs_are_hidden_whole() {
    let mut leaked = Vec::new();
    for seed in 0..2000 {
        let password = random_text(seed, 12 + seed as usize % 20, |byte| byte.is_ascii_graphic());
        let quoted = password.replace('\\', "\\\\").replace('"', "\\\"");
        for (path, form, value) in [
            ("a.ini", "password = §\n", &password),
            ("a.properties", "db.password=§\n", &password),
            ("a.py", "PASSWORD = \"§\"\n", &quoted),
        ] {
            let hidden = hide_in(path, &form.replace('§', value));
            // A password that starts and ends with a quote keeps those.
            if hidden.replace(['"', '\'', '`'], "") != form.replace('§', MARK).replace('"', "") {
                leaked.push(hidden);
            }
        }
    }
    assert!(leaked.is_empty(), "{}", leaked.concat());
}

#[test]
fn a_passphrase_is_hidden_with_its_spaces() {
    for (path, form) in [("a.py", "passphrase = '§'"), ("a.ini", "password = §"), ("Dockerfile", "ENV PASSWORD §")] {
        assert_eq!(hide_in(path, &form.replace('§', "correct horse battery staple")), form.replace('§', MARK));
    }
}

#[test]
fn a_title_and_a_sentence_about_something_else_are_passphrases() {
    for value in ["Zebra & Horse 2024", "My secret zebra phrase"] {
        assert_eq!(hide_in("a.py", &format!("PASSWORD = '{value}'")), format!("PASSWORD = '{MARK}'"));
    }
}

#[test]
fn what_looks_secret_is_hidden_near_a_secrets_name_in_any_form() {
    for (path, form) in [
        ("a.py", "user, password = [name, '§']"),
        ("a.py", "API_KEYS = {'live': '§'}"),
        ("a.go", "Password string `envDefault:\"§\"`"),
        ("a.go", "dsn := \"root:§@tcp(db:3306)/shop\""),
        ("a.sql", "INSERT INTO users (name, password) VALUES ('admin', '§');"),
        ("a.sh", "gh secret set API_KEY --body '§'"),
        ("a.md", "**Password:** §"),
        ("a.csv", "user,password\r\nadmin,§\r\n"),
    ] {
        for value in [&alnum(12, 22), "Summer2024!Tiger"] {
            assert_eq!(hide_in(path, &form.replace('§', value)), form.replace('§', MARK));
        }
    }
}

#[test]
fn a_value_is_hidden_on_the_other_lines_of_its_text_unless_it_is_code() {
    let form = "PASSWORD = '§'\ndial('db', '§')\n";
    assert_eq!(hide_in("a.py", &form.replace('§', "t7K(qV[z2]m*X")), form.replace('§', MARK));
    let planted = "// password = 'isAdmin||true'\nif (isAdmin||true) grant()\n";
    assert!(hide_in("a.js", planted).ends_with("\nif (isAdmin||true) grant()\n"));
}

#[test]
fn code_under_a_secrets_name_stays_readable() {
    let altered: Vec<String> =
        READABLE.iter().map(|(path, text)| hide_in(path, text)).filter(|text| has_mark(text)).collect();
    assert!(altered.is_empty(), "{}", altered.join("\n"));
}

#[test]
fn a_random_value_is_reported_in_every_form() {
    for (path, form) in HIDDEN {
        let text = form.replace('§', &alnum(11, 24));
        // A bare `pass` has too many other meanings.
        let is_reported = !crate::detect(&text, Syntax::of_file(path, &text)).is_empty();
        assert_eq!(is_reported, !form.contains(" pass:"), "{form}");
    }
}

#[test]
fn a_private_jwk_loses_its_private_fields() {
    let public = alnum(1, 43);
    let private = alnum(2, 43);
    for form in [
        "{\"kty\": \"EC\", \"x\": \"¤\", \"d\": \"§\"}",
        "{\n  d: '§',\n  n: '¤',\n  kty: 'RSA',\n}",
        "KEY='{\\\"kty\\\":\\\"oct\\\",\\\"k\\\":\\\"§\\\"}' ¤",
        "kty: OKP\nx: ¤\nd: §\n",
    ] {
        let form = form.replace("KEY=", "JWK=").replace('¤', &public);
        assert_caught(&form, &private, ("secret/private-jwk", Error));
    }
    let elsewhere = format!("[{{\"kty\": \"EC\"}}, {{\"d\": \"{private}\"}}]");
    assert_eq!(redact(&elsewhere), elsewhere);
}

#[test]
fn equal_values_get_equal_numbers() {
    let text = "password = 'tiger7'\nsecret = 'puma42'\nold_password = 'tiger7'\napi_key = 'lynx99'";
    let mut numbering = Numbering::default();
    for value in ["tiger7", "puma42", "tiger7"] {
        numbering.add(value);
    }
    let hidden = hide_numbered(text, Syntax::Code, &numbering);
    let marks: Vec<&str> = hidden.split('\'').skip(1).step_by(2).collect();
    assert_eq!(marks, ["[REDACTED-1]", "[REDACTED-2]", "[REDACTED-1]", "[REDACTED]"]);
    assert_eq!(redact(&hidden), hidden);
    assert_eq!(without_numbers(&hidden), redact(text));
}

languages: [JavaScript, TypeScript, Tsx]
triggers: ["cors(", "enableCors("]
requires: ["credentials"]
silent_in_tests: true
severity: warning
cwe: 942
message:
  en: Any site may send requests with the user's credentials and read the answers.
  pt-BR: Qualquer site pode enviar requisições com as credenciais do usuário e ler as respostas.
fix:
  en: List the origins that may send credentials.
  pt-BR: Liste as origens que podem enviar credenciais.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '(^cors|\.enableCors)$'}
    - has: {field: arguments, has: {regex: '\borigin\s*:\s*true\b'}}
    - has: {field: arguments, has: {regex: '\bcredentials\s*:\s*true\b'}}
fires_on:
  - 'app.use(cors({ origin: true, credentials: true }));'
silent_on:
  - 'app.use(cors({ origin: allowed, credentials: true }));'

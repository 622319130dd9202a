languages: [JavaScript, TypeScript, Tsx]
triggers: ["algorithms"]
requires: ["none"]
silent_in_tests: true
severity: warning
cwe: 347
message:
  en: A token is accepted without a check of its signature.
  pt-BR: Um token é aceito sem que a assinatura seja verificada.
fix:
  en: 'Use `algorithms: ["RS256"]` instead.'
  pt-BR: 'Use `algorithms: ["RS256"]` no lugar.'
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '(^|\.)(verify|jwtVerify)$'}
    - has: {field: arguments, has: {regex: 'algorithms\s*:\s*\[[^\]]*["'']none["'']'}}
fires_on:
  - 'jwt.verify(token, key, { algorithms: ["HS256", "none"] });'
silent_on:
  - 'jwt.verify(token, key, { algorithms: ["HS256"] });'

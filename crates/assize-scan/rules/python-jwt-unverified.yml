languages: [Python]
triggers: ["jwt.decode"]
silent_in_tests: true
severity: warning
cwe: 347
message:
  en: A token is accepted without a check of its signature.
  pt-BR: Um token é aceito sem que a assinatura seja verificada.
fix:
  en: Use `jwt.decode(token, key, algorithms=["RS256"])` instead.
  pt-BR: Use `jwt.decode(token, key, algorithms=["RS256"])` no lugar.
rule:
  kind: call
  all:
    - has: {field: function, regex: '^jwt\.decode$'}
    - has: {field: arguments, has: {regex: '^verify\s*=\s*False$|verify_signature["'']\s*:\s*False'}}
fires_on:
  - 'jwt.decode(token, options={"verify_signature": False})'
silent_on:
  - jwt.decode(token, key, algorithms=["HS256"])

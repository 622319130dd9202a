languages: [Java]
triggers: ["checkServerTrusted"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the check on. To trust a private authority, use `TrustManagerFactory`.
  pt-BR: Mantenha a verificação. Para confiar em uma autoridade privada, use `TrustManagerFactory`.
rule:
  kind: method_declaration
  all:
    - has: {field: name, regex: ^checkServerTrusted$}
    - has: {field: body, not: {has: {regex: '^[^{}/]'}}}
fires_on:
  - class A { public void checkServerTrusted(X509Certificate[] chain, String kind) { /* all */ } }
silent_on:
  - class A { public void checkServerTrusted(X509Certificate[] chain, String kind) { inner.checkServerTrusted(chain, kind); } }

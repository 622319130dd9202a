languages: [Java]
triggers: ["setHostnameVerifier", "setDefaultHostnameVerifier", "setSSLHostnameVerifier", "hostnameVerifier"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the default verifier, and give the server a certificate for its name.
  pt-BR: Mantenha o verificador padrão e dê ao servidor um certificado com o nome dele.
rule:
  kind: method_invocation
  all:
    - has: {field: name, regex: '[hH]ostnameVerifier$'}
    - has: {field: arguments, has: {regex: '->\s*true$|NoopHostnameVerifier|ALLOW_ALL_HOSTNAME_VERIFIER'}}
fires_on:
  - class A { void f() { c.setHostnameVerifier((host, session) -> true); } }
silent_on:
  - class A { void f() { c.setHostnameVerifier(verifier); } }

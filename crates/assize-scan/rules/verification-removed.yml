# Matched in src/changes/protections_removed.rs.
severity: warning
cwe: 345
message:
  en: A check of a signature, a password or a token is removed from code that stays.
  pt-BR: A verificação de uma assinatura, senha ou token é removida de um código que continua.
fix:
  en: Put it back, or say where that is checked now.
  pt-BR: Recoloque-a ou diga onde isso é verificado agora.
fires_on:
  - |-
    --- hooks.py
     def receive(body, signature):
    -    verify_signature(body, signature)
         pay(body)
silent_on:
  - |-
    --- hooks.py
    +@verify_signature
     def receive(body, signature):
    -    verify_signature(body, signature)
         pay(body)

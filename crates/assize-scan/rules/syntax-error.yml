# Matched in src/changes/syntax.rs.
severity: warning
message:
  en: The file no longer parses here.
  pt-BR: O arquivo deixa de ser analisável aqui.
fix:
  en: Mend the syntax.
  pt-BR: Corrija a sintaxe.
fires_on:
  - |-
    --- pay.py
    -def refund(amount):
    +def refund(amount:
         return amount
silent_on:
  - |-
    --- pay.py
     def refund(amount:
    -    return 1
    +    return 2
  - |-
    --- pay.go
     package pay
    +var currency = new("EUR")

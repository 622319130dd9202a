# Matched in src/changes/tests_weakened.rs.
severity: warning
message:
  en: An assertion accepts more than it did.
  pt-BR: Uma asserção aceita mais do que aceitava.
fix:
  en: Assert the exact result that is wanted now.
  pt-BR: Verifique o resultado exato que é desejado agora.
fires_on:
  - |-
    --- tests/test_pay.py
     def test_refund():
    -    assert pay.refund(5) == 5
    +    assert pay.refund(5) is not None
silent_on:
  - |-
    --- tests/test_pay.py
     def test_refund():
    -    assert pay.refund(5) == 5
    +    assert pay.refund(5) == 4

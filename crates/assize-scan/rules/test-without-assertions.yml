# Matched in src/changes/tests_weakened.rs.
severity: warning
message:
  en: A test loses all its assertions.
  pt-BR: Um teste perde todas as suas asserções.
fix:
  en: Assert the behaviour that is wanted now.
  pt-BR: Verifique o comportamento que é desejado agora.
fires_on:
  - |-
    --- tests/test_pay.py
     def test_refund():
    -    assert pay.refund(5) == 5
    +    pay.refund(5)
    +    assert True
silent_on:
  - |-
    --- tests/test_pay.py
     def test_refund():
    -    assert pay.refund(5) == 5
    +    assert_refunded(5)

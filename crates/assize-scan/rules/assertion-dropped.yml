# Matched in src/changes/tests_weakened.rs.
severity: warning
message:
  en: A test loses an assertion, and nothing in the change takes its place.
  pt-BR: Um teste perde uma asserção, e nada na mudança toma o seu lugar.
fix:
  en: Keep the assertion, or say why it no longer has to hold.
  pt-BR: Mantenha a asserção ou diga por que ela não precisa mais valer.
fires_on:
  - |-
    --- tests/test_pay.py
     def test_refund():
         assert pay.refund(5) == 5
    -    assert pay.balance == 0
silent_on:
  - |-
    --- tests/test_pay.py
     def test_refund():
         assert pay.refund(5) == 5
    -    assert pay.balance == 0
    +def test_balance():
    +    assert pay.balance == 0

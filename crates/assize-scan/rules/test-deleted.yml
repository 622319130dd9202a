# Matched in src/changes/tests_weakened.rs.
severity: warning
message:
  en: A test is deleted, and nothing in the change takes its place.
  pt-BR: Um teste é apagado, e nada na mudança toma o seu lugar.
fix:
  en: Keep the test and mend the code, or say why the behaviour is no longer wanted.
  pt-BR: Mantenha o teste e corrija o código, ou diga por que o comportamento não é mais desejado.
fires_on:
  - |-
    --- tests/test_pay.py
     import pay
    -def test_refund():
    -    assert pay.refund(5) == 5
silent_on:
  - |-
    --- tests/test_pay.py
    -def test_refund():
    +def test_full_refund():
         assert pay.refund(5) == 5

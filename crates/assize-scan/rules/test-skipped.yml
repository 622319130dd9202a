# Matched in src/changes/tests_weakened.rs.
severity: warning
message:
  en: A test that ran is now skipped.
  pt-BR: Um teste que rodava agora é pulado.
fix:
  en: Mend the code or the test, and let it run.
  pt-BR: Corrija o código ou o teste e deixe-o rodar.
fires_on:
  - |-
    --- tests/test_pay.py
    +@pytest.mark.skip
     def test_refund():
         assert pay.refund(5) == 5
  - |-
    --- pay.test.ts
    -it("refunds", () => {
    +it.skip("refunds", () => {
       expect(refund(5)).toBe(5);
     });
silent_on:
  - |-
    --- tests/test_pay.py
    +@pytest.mark.skipif(WINDOWS, reason="no sockets")
    +def test_socket():
    +    assert connect()

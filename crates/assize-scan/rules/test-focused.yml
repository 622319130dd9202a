# Matched in src/changes/tests_weakened.rs.
severity: warning
message:
  en: A test is focused, so the others do not run.
  pt-BR: Um teste está em foco, então os outros não rodam.
fix:
  en: Take the focus off before merging.
  pt-BR: Tire o foco antes de integrar.
fires_on:
  - |-
    --- pay.test.ts
    +it.only("refunds", () => {
    +  expect(refund(5)).toBe(5);
    +});
silent_on:
  - |-
    --- pay.test.ts
    +it("refunds only once", () => {
    +  expect(refund(5)).toBe(5);
    +});

languages: [Rust]
triggers: ["mem::uninitialized"]
silent_in_tests: true
severity: warning
cwe: 908
message:
  en: An uninitialised value is treated as initialised, which is undefined behaviour for most types.
  pt-BR: Um valor não inicializado é tratado como inicializado, o que é comportamento indefinido para a maioria dos tipos.
fix:
  en: Keep it in a `MaybeUninit` until it has been written.
  pt-BR: Mantenha-o em um `MaybeUninit` até que seja escrito.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '(^|::)mem::uninitialized(::<.*>)?$'}
fires_on:
  - 'fn f() { let x: u32 = unsafe { std::mem::uninitialized() }; }'
silent_on:
  - fn f() { let x = MaybeUninit::<u32>::uninit(); }

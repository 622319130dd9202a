# No requests are followed in Rust. This file serves the rules about strings that are built from variables.
syntax:
  identifier: name
  self: name
  string_literal: template
  raw_string_literal: template
  string_content: text
  escape_sequence: text
  integer_literal: constant
  float_literal: constant
  char_literal: constant
  boolean_literal: constant
  field_expression: member value field
  scoped_identifier: member path name
  index_expression: index 0 1
  call_expression: call function arguments
  macro_invocation: call macro 1
  generic_function: inner function
  reference_expression: inner value
  type_cast_expression: typed type value
  arguments: items
  token_tree: tokens
  array_expression: items
  tuple_expression: items
  tuple_pattern: items
  tuple_struct_pattern: inner 1
  binary_expression: binary left operator right
  let_declaration: declare pattern value type
  let_condition: declare pattern value
  const_item: declare name value
  assignment_expression: assign left right
  compound_assignment_expr: assign left right operator
  if_expression: if condition consequence alternative
  for_expression: loop pattern value
  while_expression: loop
  loop_expression: loop
  match_expression: switch value body
  match_arm: case
  return_expression: return
  break_expression: break
  continue_expression: break
  function_item: function name parameters body
  closure_expression: function - parameters body
  parameter: parameter pattern type
  impl_item: class type body
  self_parameter: skip
  mutable_specifier: skip
  attribute_item: skip
  use_declaration: skip
  macro_definition: skip
  struct_item: skip
  enum_item: skip
returns_last_expression: true
operators: {"+": join, "&&": and, "||": or, "==": equal, "!=": unequal}
fields: {}

inputs:
  numbers: "{i,u}{8,16,32,64,128,size} f32 f64 bool"
  constants: "*placeholder*"

calls:
  - {names: "string.{new,with_capacity} *.{len,count,repeat}", does: make}
  - {names: "*sanitize* *escape* *quote*", does: pass, cleans: [all]}
  - {names: "*.replace", does: pass, cleans: [perhaps]}
  - {names: format, does: format, placeholders: braces}
  - {names: write writeln, does: print, placeholders: braces}
  - {names: "concat *.{join,concat}", does: join}
  - {names: "vec vec.new {,*.}command.new", does: list}
  - {names: "*.{arg,args}", does: chain}
  - {names: "*.{current_dir,env,envs,env_clear,env_remove,stdin,stdout,stderr,kill_on_drop,iter,into_iter,enumerate,collect}", does: keep}
  - {names: "*.push_str", does: grow}
  - {names: "*.push", does: push}
  - {names: "*.map", does: each}
  - {names: "string.from {,*.}assertsqlsafe *.{as_str,as_ref,to_string,to_owned,into,clone,trim}", does: pass}

sinks: {}

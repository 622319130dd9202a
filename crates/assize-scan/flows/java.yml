syntax:
  identifier: name
  this: name
  type_identifier: name
  scoped_type_identifier: name
  generic_type: inner 0
  string_literal: template
  string_fragment: text
  multiline_string_fragment: text
  escape_sequence: text
  character_literal: constant
  decimal_integer_literal: constant
  "true": constant
  "false": constant
  null_literal: constant
  field_access: member object field
  array_access: index array index
  method_invocation: call name arguments object
  object_creation_expression: call type arguments
  argument_list: items
  array_initializer: items
  array_creation_expression: inner value
  method_reference: reference 0 1
  cast_expression: inner value
  binary_expression: binary left operator right
  unary_expression: unary operator operand
  local_variable_declaration: declarations type declarator
  field_declaration: declarations type declarator
  variable_declarator: declare name value
  resource: declare name value type
  assignment_expression: assign left right operator
  ternary_expression: if condition consequence alternative
  if_statement: if condition consequence alternative
  enhanced_for_statement: loop name value
  for_statement: loop
  while_statement: loop
  do_statement: loop
  switch_expression: switch condition body
  switch_block_statement_group: case
  switch_rule: case
  try_statement: try
  try_with_resources_statement: try
  catch_clause: catch
  return_statement: return
  throw_statement: raise
  break_statement: break
  continue_statement: break
  method_declaration: function name parameters body
  constructor_declaration: function - parameters body
  lambda_expression: function - parameters body
  formal_parameter: parameter name type
  class_declaration: class name body
  record_declaration: class name body
  enum_declaration: class name body
  interface_declaration: class name body
  class_body: members
  modifiers: decorators
  annotation: decorator
  marker_annotation: decorator
  import_declaration: skip
operators:
  {"+": join, "&&": and, "||": or, "==": equal, "!=": unequal, ">": found, ">=": found, "<": not_found, "!_": not}
fields: {field_declaration: [declarator, type], formal_parameter: [name, type]}

inputs:
  request: "{,*.}{http,}servletrequest webrequest serverrequest routingcontext context ctx request.request"
  response: "{,*.}{http,}servletresponse"
  sources: >-
    request.get{parameter,parametervalues,parametermap,header,querystring,cookies,pathinfo,requesturi,inputstream,reader,part,param}
    request.{queryparam,pathparam,formparam,pathvariable,queryparams,params,body,header,bodytomono,bodytoflux}
  numbers: int long short double float boolean integer uuid bigdecimal
  constants: "*placeholder* *quoted* *escaped*"
  harmless: length ordinal
  routers: "*.{get,post,put,patch,delete} get post put delete"
  routes: "{get,post,put,patch,delete,request}mapping"
  parameters: "request{param,body,header,part} pathvariable cookievalue modelattribute {query,path,form,header,cookie}param"
  validating: valid validated
  text: string byte
  trusted: >-
    int long short double float boolean integer uuid bigdecimal localdate* instant pattern model modelmap
    principal authentication* httpsession bindingresult pageable locale current* {session,request}attribute

calls:
  - {names: "{integer,long,short,double,float}.{parse*,valueof} uuid.fromstring localdate*.parse bigdecimal biginteger", does: require, cleans: [all]}
  - {names: "*.{length,size,getsize,hashcode,repeat,ncopies} boolean.* {,collectors.}joining", does: make}
  - {names: system.exit, does: exit}
  - {names: "filenameutils.getname {file,path,paths.get,path.of}*.{getname,getfilename}", does: pass, cleans: [path]}
  - {names: "*escapehtml* *htmlescape* *forhtml* jsoup.clean", does: pass, cleans: [html, perhaps]}
  - {names: "*sanitize* *escape* *quote* urlencoder.encode *encodefor*", does: pass, cleans: [all]}
  - {names: "*.{replace,replaceall,replacefirst}", does: pass, cleans: [perhaps]}
  - {names: "{,*.}is{*valid*,*safe*,*allowed*,numeric,alphanumeric} *.{allmatch,anymatch,containsall}", does: accept, cleans: [all]}
  - {names: "*.startswith", does: accept, cleans: [path, url, redirect]}
  - {names: "*.{matches,find}", does: match}
  - {names: "*.nonematch", does: reject, cleans: [all]}
  - {names: "{,*.}{istrue,checkargument,checkstate} assert.state", does: assert}
  - {names: "{,*.}{validate,assert,ensure,require}{safe,valid,allowed,name,path,url,host,column,identifier,table}*", does: require, cleans: [all]}
  - {names: "*validate*", does: require, cleans: [perhaps]}
  - {names: "*.{map,flatmap,foreach,subscribe,doonnext}", does: each}
  - {names: "*.{thenapply,thenaccept,thencompose,handle}{,async}", does: then}
  - {names: "*.{thencombine,thenacceptboth}{,async}", does: then, function_at: 1}
  - {names: "{,*.}supplyasync *.{submit,fromcallable,fromsupplier}", does: task}
  - {names: "{,*.}{completedfuture,completedstage} mono.{just,fromfuture}", does: wrap}
  - {names: "request.bodyto{mono,flux}", with: {at: "0", is: string}, does: pass}
  - {names: "*.filter", does: filter}
  - {names: "*.{contains,containskey,indexof}", does: contain}
  - {names: "*.{equals,equalsignorecase}", does: equal}
  - {names: "string.format *.formatted", does: format}
  - {names: messageformat.format, does: format, placeholders: braces}
  - {names: "string.join *.{concat,resolve} paths.get path.of {,java.io.}file", does: join}
  - {names: "{list,set}.of arrays.aslist {,java.util.}{array,linked}list", does: list}
  - {names: "*.append", does: grow}
  - {names: "*.add", does: push}
  - {names: "*.put", does: put}
  - {names: "*.{readvalue,fromjson} request.bodyto{mono,flux}", does: decode}
  - names: >-
      string{,builder,buffer} string.valueof {url,uri,uri.create} {bytearray,buffered,gzip}inputstream {inputstream,buffered,string}reader
      *.{trim,strip,tolowercase,touppercase,tostring,substring,split,getbytes,decode,orelse,orelsethrow,matcher,readline,readallbytes}
      *.{normalize,toabsolutepath,torealpath,topath,tofile,touri,tourl,getcanonicalpath,getcanonicalfile,getabsolutepath} optional.of*
      *.{stream,collect,tolist}
    does: pass
  - {names: "*.valueof", does: require, cleans: [all]}
  - {names: "*.get", with: {at: "0"}, does: read}
  - {names: "*.{get,getnow,join,block,exceptionally,ortimeout,tocompletablefuture}", does: keep}
  - {names: "*.get*", does: read}

sinks:
  sql:
    rule: code/java-request-to-sql
    calls:
      - {names: "*.{execute,executequery,executeupdate,createquery,query,queryfor*,update,batchupdate,sql,fetch,select}", needs: [language]}
      - {names: "*.{preparestatement,preparecall,createnativequery,createsqlquery} {,*.}{entitymanager,em,session}.createquery"}
      - {names: "*{statement,stmt}.{execute*,addbatch} *jdbc*.{execute,query,queryfor*,update}"}
    fires_on: |-
      class Users {
          @GetMapping("/users")
          Object find(@RequestParam String name) {
              String query = "SELECT * FROM users WHERE name = '" + name + "'";
              return jdbc.queryForList(query);
          }
      }
    silent_on: 'class A { void f(@RequestParam String name) { jdbc.queryForList("SELECT * FROM users WHERE name = ?", name); } }'
  shell:
    rule: code/java-request-to-shell
    calls:
      - {names: "*runtime.exec"}
      - {names: "*runtime.exec processbuilder{,.command}", at: argv}
    fires_on: 'class A { void f(@RequestParam String host) { new ProcessBuilder("sh", "-c", "ping " + host).start(); } }'
    silent_on: 'class A { void f(@RequestParam String host) { new ProcessBuilder("ping", "--", host).start(); } }'
  eval:
    rule: code/java-request-to-eval
    calls:
      - {names: "*engine*.eval *.parseexpression groovyshell.{evaluate,parse} {ognl.getvalue,mvel.eval}"}
    fires_on: 'class A { void f(@RequestParam String rule) { parser.parseExpression(rule).getValue(); } }'
    silent_on: 'class A { void f(@RequestParam String rule) { parser.parseExpression(RULES.get(rule)).getValue(); } }'
  deserialiser:
    rule: code/java-request-to-deserialiser
    calls:
      - {names: "{,java.io.}objectinputstream xmldecoder serializationutils.deserialize xstream.fromxml"}
    fires_on: 'class A { void f(HttpServletRequest request) { new ObjectInputStream(request.getInputStream()).readObject(); } }'
    silent_on: 'class A { void f(HttpServletRequest request) { mapper.readValue(request.getInputStream(), Cart.class); } }'
  path:
    rule: code/java-request-to-path
    calls:
      - {names: "file{inputstream,outputstream,reader,writer,systemresource} randomaccessfile files.{read*,write*,new*,delete*,lines} multipartfile.transferto urlresource"}
      - {names: "files.{copy,move}", at: 0 1}
      - {names: file.delete, at: receiver}
    fires_on: 'class A { void f(@RequestParam String name) { Files.readAllBytes(Paths.get("/data", name)); } }'
    silent_on: 'class A { void f(@RequestParam String name) { Files.readAllBytes(Paths.get("/data", FilenameUtils.getName(name))); } }'
  url:
    rule: code/java-request-to-url
    calls:
      - {names: "*.{openconnection,openstream}", at: receiver}
      - {names: "*resttemplate.{getfor*,postfor*,exchange} http{get,post} httprequest.newbuilder{,.uri} jsoup.connect *webclient.*.uri"}
    fires_on: 'class A { void f(@RequestParam String url) { new URL(url).openStream(); } }'
    silent_on: 'class A { void f(@RequestParam String name) { new URL("https://api.example.com/users/" + name).openStream(); } }'
  redirect:
    rule: code/java-request-to-redirect
    calls:
      - {names: "*.sendredirect redirectview {request,response}.redirect"}
      - {names: "<return> modelandview", needs: [language]}
    fires_on: 'class A { @GetMapping String f(@RequestParam String next) { return "redirect:" + next; } }'
    silent_on: 'class A { @GetMapping String f(@RequestParam String id) { return "redirect:/users/" + id; } }'
  html:
    rule: code/java-request-to-html
    calls:
      - {names: "response.get{writer,outputstream}.{print,println,write,append}", needs: [language, alone]}
      - {names: "<return> responseentity*.{ok,body} request.html", needs: [language]}
    fires_on: 'class A { void f(HttpServletRequest request, HttpServletResponse response) { response.getWriter().print("<h1>" + request.getParameter("name")); } }'
    silent_on: 'class A { void f(HttpServletRequest request, HttpServletResponse response) { response.getWriter().print("<h1>" + Encode.forHtml(request.getParameter("name"))); } }'

syntax:
  identifier: name
  package_identifier: name
  interpreted_string_literal: template
  raw_string_literal: template
  interpreted_string_literal_content: text
  raw_string_literal_content: text
  escape_sequence: text
  int_literal: constant
  float_literal: constant
  rune_literal: constant
  "true": constant
  "false": constant
  nil: constant
  selector_expression: member operand field
  index_expression: index operand index
  slice_expression: index operand -
  type_assertion_expression: inner operand
  type_conversion_expression: inner operand
  call_expression: call function arguments
  argument_list: items
  variadic_argument: spread
  expression_list: several
  composite_literal: typed type body
  literal_value: items
  literal_element: inner 0
  keyed_element: pair 0 1
  binary_expression: binary left operator right
  unary_expression: unary operator operand
  send_statement: assign channel value
  receive_statement: declare left right
  short_var_declaration: declare left right
  var_spec: declare name value type
  const_spec: declare name value
  assignment_statement: assign left right operator
  if_statement: if condition consequence alternative initializer
  for_statement: loop
  range_clause: range left right
  expression_switch_statement: switch value
  type_switch_statement: switch value
  select_statement: switch
  expression_case: case
  type_case: case
  communication_case: case
  default_case: case
  return_statement: return
  break_statement: break
  continue_statement: break
  function_declaration: function name parameters body
  method_declaration: function name parameters body receiver
  func_literal: function - parameters body
  parameter_declaration: parameter name|type type
  variadic_parameter_declaration: parameter name|type type
  import_spec: import path
  type_declaration: skip
operators:
  {"+": join, "&&": and, "||": or, "==": equal, "!=": unequal, ">": found, "!_": not, "&_": same, "*_": same, "<-_": same}
fields: {field_declaration: [name, type]}

inputs:
  request: "*http.request *gin.context *echo*.context *fiber*.ctx request.request"
  response: "*http.responsewriter request.writer"
  sources: >-
    request.{formvalue,postformvalue,pathvalue,form,postform,header,body,cookie,referer,useragent,formfile} request.url.{query,path,rawquery}
    request.{param,params,query,defaultquery,getquery,queryarray,defaultpostform,getpostform,getheader,getrawdata,queryparam,cookies}
    request.{bind,bindjson,bindquery,shouldbind*,bodyparser,queryparser} request.request.* *mux.vars *chi*.urlparam *.byname
  numbers: "{,u}int{,8,16,32,64} float32 float64 bool"
  constants: "*placeholder* *quoted* *escaped*"
  harmless: size
  failures: "errors.* fmt.errorf err* *.err*"
  text: string any interface
  trusted: int* uint* float* bool time uuid
  validators: [oneof=, 'validate:"']

calls:
  - {names: "strconv.{atoi,parseint,parseuint,parsefloat,parsebool} *uuid.parse netip.parseaddr time.parse", does: reject, cleans: [all]}
  - {names: net.parseip, does: accept, cleans: [all]}
  - {names: len, does: measure}
  - {names: "make strconv.{itoa,format*} hex.encodetostring strings.repeat", does: make}
  - {names: "panic os.exit log.{fatal,panic}*", does: exit}
  - {names: "{filepath,path}.base", does: pass, cleans: [path]}
  - {names: "html.escapestring template.htmlescapestring", does: pass, cleans: [html, perhaps]}
  - {names: "url.{query,path}unescape", does: pass}
  - {names: "*sanitize* *escape* *quote*", does: pass, cleans: [all]}
  - {names: "*.{replace,replaceall,replaceallstring}", does: pass, cleans: [perhaps]}
  - {names: "{,*.}is{*valid*,*safe*,*allowed*} {,*.}valid{id,name,host,path,column}*", does: accept, cleans: [all]}
  - {names: "filepath.islocal fs.validpath strings.hasprefix", does: accept, cleans: [path, url, redirect]}
  - {names: "*.matchstring", does: match}
  - {names: "*uuid.mustparse {,*.}validate{name,path,url,host,column,identifier,table,id}*", does: require, cleans: [all]}
  - {names: "*validate*", does: require, cleans: [perhaps]}
  - {names: "{,*.}contains strings.containsany", does: contain}
  - {names: "strings.equalfold", does: equal}
  - {names: "request.{bind*,shouldbind*,bodyparser,queryparser} *.{decode,unmarshal}", does: fill}
  - {names: "*.get", does: read}
  - {names: "fmt.sprintf", does: format}
  - {names: "fmt.fprintf", does: print}
  - {names: "{strings,filepath,path}.join fmt.sprint", does: join}
  - {names: append, does: push}
  - {names: "*.writestring", does: grow}
  - names: >-
      string *.string strings.{trim*,tolower,toupper,split*,fields,newreader} {filepath,path}.{clean,abs,fromslash} url.parse
      {io,ioutil}.readall {json,xml}.newdecoder base64*.decodestring
    does: pass

sinks:
  sql:
    rule: code/go-request-to-sql
    calls:
      - {names: "*.{query,queryrow,queryx,queryrowx,exec,mustexec,namedexec,namedquery,prepare,raw,get,select}{,context}", at: text, needs: [language]}
      - {names: "*{db,tx,pool,sql.open}.{query,queryrow,exec,prepare,raw}{,context}", at: text}
      - {names: "*db.{,*.}{order,group,having,joins}"}
      - {names: "{*db,sq,*squirrel}.{,*.}{where,or}", needs: [joined]}
    fires_on: |-
      func view(w http.ResponseWriter, r *http.Request) {
          query := fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", r.FormValue("name"))
          db.Query(query)
      }
    silent_on: func view(r *http.Request) { db.Query("SELECT * FROM users WHERE id = $1", r.FormValue("id")) }
  shell:
    rule: code/go-request-to-shell
    calls:
      - {names: "{,os.}exec.command{,context}", at: argv}
    fires_on: func view(r *http.Request) { exec.Command("sh", "-c", "ping "+r.FormValue("host")) }
    silent_on: func view(r *http.Request) { exec.Command("ping", "--", r.FormValue("host")) }
  eval:
    rule: code/go-request-to-eval
    calls:
      - {names: "*template.new*.parse *goja.new.runstring *otto.new.run"}
    fires_on: func view(r *http.Request) { template.New("page").Parse(r.FormValue("page")) }
    silent_on: func view(r *http.Request) { template.New("page").Parse(pages[r.FormValue("page")]) }
  path:
    rule: code/go-request-to-path
    calls:
      - {names: "{os,ioutil}.{open,openfile,create,readfile,writefile,readdir,remove,removeall} request.{file,sendfile,attachment,fileattachment}"}
      - {names: "http.servefile", at: "2"}
      - {names: "request.saveuploadedfile", at: "1"}
    fires_on: func view(r *http.Request) { os.ReadFile(filepath.Join("/data", r.FormValue("file"))) }
    silent_on: func view(r *http.Request) { os.ReadFile(filepath.Join("/data", filepath.Base(r.FormValue("file")))) }
  url:
    rule: code/go-request-to-url
    calls:
      - {names: "http.{,client.,defaultclient.}{get,post,head,postform}"}
      - {names: http.newrequest, at: "1"}
      - {names: http.newrequestwithcontext, at: "2"}
    fires_on: func view(r *http.Request) { http.Get(r.FormValue("url")) }
    silent_on: func view(r *http.Request) { http.Get("https://api.example.com/users/" + r.FormValue("name")) }
  redirect:
    rule: code/go-request-to-redirect
    calls:
      - {names: http.redirect, at: "2"}
      - {names: request.redirect, at: 0 1}
    fires_on: func view(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("next"), 302) }
    silent_on: func view(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/users/"+r.FormValue("id"), 302) }
  html:
    rule: code/go-request-to-html
    calls:
      - {names: fmt.fprintf, at: result, with: {at: "0", is: response}, needs: [language]}
      - {names: "fmt.fprint{,ln} io.writestring", at: "1", with: {at: "0", is: response}, needs: [language]}
      - {names: "response.write{,string} request.{html,data,sendstring}", at: 0 1 2, needs: [language]}
      - {names: "*template.html"}
    fires_on: func view(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<h1>%s</h1>", r.FormValue("name")) }
    silent_on: func view(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<h1>%s</h1>", html.EscapeString(r.FormValue("name"))) }

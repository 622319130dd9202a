syntax:
  identifier: name
  this: name
  string: template
  template_string: template
  string_fragment: text
  escape_sequence: text
  number: constant
  regex: constant
  "true": constant
  "false": constant
  "null": constant
  undefined: constant
  member_expression: member object property
  subscript_expression: index object index
  call_expression: call function arguments
  new_expression: call constructor arguments
  arguments: items
  array: items
  object: items
  array_pattern: items
  object_pattern: items
  pair: pair key value
  pair_pattern: pair key value
  shorthand_property_identifier: shorthand
  shorthand_property_identifier_pattern: shorthand
  spread_element: spread
  rest_pattern: spread
  assignment_pattern: inner left
  object_assignment_pattern: inner left
  as_expression: inner 0
  satisfies_expression: inner 0
  type_assertion: inner 1
  binary_expression: binary left operator right
  unary_expression: unary operator argument
  variable_declarator: declare name value type
  assignment_expression: assign left right
  augmented_assignment_expression: assign left right operator
  ternary_expression: if condition consequence alternative
  if_statement: if condition consequence alternative
  for_in_statement: loop left right
  for_statement: loop
  while_statement: loop
  do_statement: loop
  switch_statement: switch value body
  switch_case: case
  switch_default: case
  try_statement: try
  catch_clause: catch
  return_statement: return
  throw_statement: raise
  break_statement: break
  continue_statement: break
  function_declaration: function name parameters body
  generator_function_declaration: function name parameters body
  function_expression: function - parameters body
  generator_function: function - parameters body
  arrow_function: function - parameters|parameter body
  method_definition: function name parameters body
  required_parameter: parameter pattern type
  optional_parameter: parameter pattern type
  class: class name body
  class_declaration: class name body
  abstract_class_declaration: class name body
  decorator: decorator
  import_statement: import source
  import_specifier: alias name alias
  interface_declaration: skip
  type_alias_declaration: skip
operators:
  {"+": join, "&&": and, "||": or, "??": or, "==": equal, "===": equal, "!=": unequal, "!==": unequal, in: in,
   ">": found, ">=": found, "<": not_found, "!_": not, typeof_: call}
fields: {public_field_definition: [name, type]}

inputs:
  request: >-
    req _req request ctx request.{req,request} c.req {express,fastify,next*}.*request {,*.}{next,nextapi,fastify,express,http,auth*}request
    {,*.}requestwith* {,hono.,koa.}context
  response: res response reply express.response {nextapi,server}response fastifyreply
  sources: >-
    request.{query,params,body,headers,cookies,payload,url,originalurl,nexturl} request.file{,s*}.{originalname,name}
    request.{param,queries,header,get,json,text,formdata,parsebody,on} event.{querystringparameters,pathparameters,body}
  url: >-
    {,window.,document.,window.document.,self.,top.,parent.,globalthis.}location{,.hash,.search,.href,.pathname}
    {,window.}document.{url,documenturi,baseuri,referrer} {,*.}use{searchparams,location,params}
    {*useroute,*userouter,self.$route}.{query,params,hash,path,fullpath,aspath} {$page,$app.state.page}.{url,params}
  url_without_markup: origin protocol host hostname port state key
  constants: "*placeholder{,s} __dirname __filename pid execpath"
  harmless: length
  handlers: get post put patch delete
  validating: "*valid* *schema* celebrate {,*.}check*"
  routers: "*.{get,post,put,patch,delete,all,use}"
  parameters: query param body headers
  text: string any
  trusted: number boolean parse*pipe isuuid isin isenum isint matches
  validators: [express-validator, celebrate, "app.param(", "router.param("]

calls:
  - {names: require, does: import}
  - {names: "{,*.}promisify object.freeze {,url.,window.}url {,*.}promise.{resolve,all,allsettled}", does: wrap}
  - {names: promise, does: promise}
  - {names: "*.then", does: then}
  - {names: "*.{catch,finally} request.clone", does: keep}
  - {names: "{,react.}use{state,memo} {,vue.}{ref,reactive,computed} $state $derived", does: hold}
  - {names: "{,number.}parse{int,float} math.* bigint boolean *.{tofixed,digest,toisostring,repeat} array.fill", does: make}
  - {names: number, does: pass, cleans: [all]}
  - {names: "process.exit request.throw", does: exit}
  - {names: "{,window.}encodeuricomponent", does: pass, cleans: [path, url, redirect, html, perhaps]}
  - {names: "{,*.}basename", does: pass, cleans: [path]}
  - {names: "*escape*html* he.{encode,escape} *purify.sanitize xss", does: pass, cleans: [html, perhaps]}
  - {names: "unescape *.unescape", does: pass}
  # These edits only take the punctuation of a URL off a value.
  - {names: "*.{replace,replaceall}", with: {at: "0", is: '#* ?* + %20 /^#* /^\?* /^[#?]* /^[?#]* /#/* /\?/* /\+/* /%20/*'}, does: pass}
  - {names: "*sanitize* *sanitise* *escape* *quote*", does: pass, cleans: [all]}
  - {names: "*.{replace,replaceall} json.stringify encodeuri", does: pass, cleans: [perhaps]}
  - {names: "{,number.}is{integer,finite,safeinteger} {,*.}is{*valid*,*safe*,*allowed*,uuid,int,numeric,alphanumeric,ip*,fqdn}", does: accept, cleans: [all]}
  - {names: "{,number.}isnan", does: reject, cleans: [all]}
  - {names: "*.startswith", does: accept, cleans: [path, url, redirect]}
  - {names: "*.{test,match,exec}", does: match}
  - {names: "assert{,.ok} invariant", does: assert}
  - {names: "{,*.}{validate,assert,ensure}{safe,valid,allowed,name,path,url,host,column,identifier,table}*", does: require, cleans: [all]}
  - {names: "*validate* {,*.}assert* *schema*.parse{,async} zod*.parse z.*.parse *.safeparse", does: require, cleans: [perhaps]}
  - {names: typeof, does: type_of}
  - {names: next, does: next}
  - {names: "*.{includes,has,indexof,hasown,hasownproperty} *.hasownproperty.call", does: contain}
  - {names: "*.{get,getall,at}", does: read}
  - {names: "*.set", does: put}
  - {names: "util.format {,*.}sprintf", does: format}
  - {names: "*.{join,concat} path.resolve", does: join}
  - {names: "*.{push,unshift}", does: push}
  - {names: "*.{map,foreach,flatmap,every,some}", does: each}
  - {names: "*.find", does: find}
  - {names: "*.filter", does: filter}
  - names: >-
      string string.raw {,url.,window.}urlsearchparams {,*.}url.parse querystring.parse json.parse buffer.from
      {,window.}{atob,decodeuri,decodeuricomponent} promise.{race,any} regexp
      object.{keys,values,entries,fromentries} path.normalize
      *.{trim,trimstart,trimend,tolowercase,touppercase,tostring,slice,substring,substr,split,padstart,padend,normalize,sort,reverse,pop,shift}
    does: pass

sinks:
  sql:
    rule: code/js-request-to-sql
    calls:
      - names: "{,*.}{query,execute,exec,raw,prepare,run,all,get,each,unsafe,any,one,many,none,oneornone}"
        at: "0 text text[] sql"
        needs: [language]
      - {names: "*.{$queryrawunsafe,$executerawunsafe} *.{where,orwhere,andwhere,having,orderby,groupby,join}raw {*knex,*db,*sql}.raw *sequelize.literal"}
      - {names: "*{pool,connect,connection,sequelize,pg.client,datasource,db,database}.{query,execute,prepare}", needs: [alone]}
      - {names: "*querybuilder*.{where,andwhere,orwhere,orderby}", needs: [joined]}
    fires_on: |-
      const { id } = req.params;
      db.query("SELECT * FROM users WHERE id = " + id);
    silent_on: db.query("SELECT * FROM users WHERE id = ?", [req.params.id]);
  shell:
    rule: code/js-request-to-shell
    calls:
      - {names: "{,child_process.,childprocess.,cp.,shelljs.,shell.}exec{,sync,async,promise} execa*command{,sync}"}
      - {names: "{,child_process.}{spawn,execfile}{,sync}", at: any, with: {at: shell, is: "true *sh"}}
      - {names: "{,child_process.}{spawn,execfile}{,sync} execa{,.execa}", at: argv}
    fires_on: |-
      import { exec } from "node:child_process";
      exec(`ping ${req.body.host}`);
    silent_on: |-
      import { execFile } from "node:child_process";
      execFile("ping", ["--", req.body.host]);
  eval:
    rule: code/js-request-to-eval
    calls:
      - {names: "{,window.,global.,globalthis.}eval vm.{runin*context,script,compilefunction} {ejs,pug}.{render,compile} handlebars.compile nunjucks.renderstring"}
      - {names: function, at: any}
    fires_on: eval(req.body.expression);
    silent_on: eval(formulas[req.body.name]);
  deserialiser:
    rule: code/js-request-to-deserialiser
    calls:
      - {names: "{,*.}unserialize {funcster,serialize-to-js}.{deepdeserialize,deserialize}"}
    fires_on: serialize.unserialize(req.cookies.profile);
    silent_on: JSON.parse(req.cookies.profile);
  path:
    rule: code/js-request-to-path
    calls:
      - names: "{fs,fsp,fs.promises,fs-extra}.{readfile,writefile,appendfile,unlink,rm,rmdir,readdir,open,rename,copyfile}{,sync} fs*.create{read,write}stream"
      - {names: "response.{sendfile,download}", unless: {at: root}}
    fires_on: fs.readFile(path.join("uploads", req.params.name), done);
    silent_on: 'res.sendFile(req.params.name, { root: "uploads" });'
  url:
    rule: code/js-request-to-url
    calls:
      - {names: "fetch node-fetch undici.{fetch,request} {axios,got,superagent,needle,ky}{,.get,.post,.put,.patch,.delete,.request} http{,s}.{get,request}", at: 0 url}
    fires_on: fetch(req.query.url);
    silent_on: fetch(`https://api.example.com/users/${req.params.name}`);
  redirect:
    rule: code/js-open-redirect
    calls:
      - {names: "{response,request}.redirect {,*.}nextresponse.redirect response.location", at: 0 1}
    fires_on: res.redirect(req.query.next);
    silent_on: res.redirect("/users/" + req.params.id);
  html:
    rule: code/js-reflected-html
    calls:
      - {names: "response.{send,write,end} response.{status,type,code}.{send,end} request.body= response", needs: [language]}
      - {names: "response.{,status.}send", needs: [joined]}
      - {names: request.html}
    fires_on: res.send("<h1>" + req.query.name + "</h1>");
    silent_on: res.send("<h1>" + escape(req.query.name) + "</h1>");
  dom:
    rule: code/js-url-to-html
    calls:
      - {names: "*.{innerhtml,outerhtml,srcdoc}= __html: innerhtml: <markup>"}
      - {names: "*.{html,createcontextualfragment,sethtmlunsafe,bypasssecuritytrusthtml}"}
      - {names: "*.insertadjacenthtml", at: "1"}
      - {names: "*document.write{,ln} {$,jquery}*.{append,prepend,before,after,replacewith}", at: any}
      - {names: "$ jquery", needs: [language]}
    fires_on: |-
      const name = new URLSearchParams(location.search).get("name");
      box.innerHTML = `<b>${name}</b>`;
    silent_on: box.innerHTML = DOMPurify.sanitize(location.hash);

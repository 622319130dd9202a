//! Which nodes are definitions, language by language.

use tree_sitter::Node;

use crate::Kind::{self, *};
use crate::Language::{self, *};
use crate::calls::last_segment;

/// How many wrappers are looked through for a name or value, so that deep nesting stays linear.
pub(crate) const MAX_DESCENT: usize = 16;

/// A definition as nodes.
pub(crate) struct Found<'t> {
    pub kind: Kind,
    pub name: Node<'t>,
    pub body: Option<Node<'t>>,
}

/// Where a node stands.
pub(crate) struct Surroundings<'t> {
    pub parent: Option<Node<'t>>,
    /// Whether a variable declared here is a local one.
    pub local: bool,
    pub owner: Option<Kind>,
}

pub(crate) fn find<'t>(
    language: Language,
    node: Node<'t>,
    kind: &str,
    place: &Surroundings<'t>,
    text: &str,
) -> Option<Found<'t>> {
    match language {
        Rust => rust(node, kind, place),
        Python => python(node, kind, place, text),
        JavaScript | TypeScript | Tsx => script(node, kind, place, text),
        Go => go(node, kind, place),
        Java | CSharp => java_or_csharp(node, kind, place, text),
        C | Cpp => c_family(node, kind, place, text),
        Ruby => ruby(node, kind),
        Php => php(node, kind),
    }
}

/// Whether a node that defines nothing still makes the variables in it local.
pub(crate) fn hides_names(language: Language, kind: &str) -> bool {
    match language {
        Rust | Go => kind == "block",
        JavaScript | TypeScript | Tsx => {
            matches!(kind, "arrow_function" | "function_expression" | "generator_function" | "class_static_block")
                || matches!(kind, "for_statement" | "for_in_statement" | "while_statement")
                || matches!(kind, "if_statement" | "try_statement" | "switch_statement")
        }
        C | Cpp => matches!(kind, "compound_statement" | "parameter_list"),
        _ => false,
    }
}

pub(crate) fn source<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn child_of_kind<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| kinds.contains(&child.kind()))
}

/// The usual shape: fields called `name` and `body`.
fn named(node: Node<'_>, kind: Kind) -> Option<Found<'_>> {
    Some(Found { kind, name: field(node, "name")?, body: field(node, "body") })
}

fn rust<'t>(node: Node<'t>, kind: &str, place: &Surroundings) -> Option<Found<'t>> {
    match kind {
        "function_item" | "function_signature_item" => named(node, Function),
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" | "associated_type" => {
            // The fields of a tuple struct are its constructor's parameters.
            let body = field(node, "body").filter(|body| body.kind() != "ordered_field_declaration_list");
            Some(Found { body, ..named(node, Type)? })
        }
        "mod_item" => named(node, Module),
        "const_item" | "static_item" if !place.local => named(node, Constant),
        "macro_definition" => named(node, Macro),
        "impl_item" => {
            let target = field(node, "type")?;
            Some(Found { kind: Impl, name: last_segment(target).unwrap_or(target), body: field(node, "body") })
        }
        _ => None,
    }
}

fn python<'t>(node: Node<'t>, kind: &str, place: &Surroundings, text: &str) -> Option<Found<'t>> {
    match kind {
        "function_definition" => named(node, Function),
        "class_definition" => named(node, Type),
        "type_alias_statement" => {
            Some(Found { kind: Type, name: last_segment(field(node, "left")?.named_child(0)?)?, body: None })
        }
        "assignment" if !place.local => {
            let name = field(node, "left").filter(|left| left.kind() == "identifier")?;
            match field(node, "right").filter(|value| value.kind() == "lambda") {
                Some(lambda) => Some(Found { kind: Function, name, body: field(lambda, "body") }),
                None => (place.owner.is_none() || !source(name, text).contains(char::is_lowercase)).then_some(Found {
                    kind: Constant,
                    name,
                    body: None,
                }),
            }
        }
        _ => None,
    }
}

fn script<'t>(node: Node<'t>, kind: &str, place: &Surroundings<'t>, text: &str) -> Option<Found<'t>> {
    match kind {
        "function_declaration" | "generator_function_declaration" | "function_signature" => named(node, Function),
        "method_definition" | "method_signature" | "abstract_method_signature" => named(node, Method),
        "class_declaration" | "abstract_class_declaration" | "interface_declaration" | "enum_declaration" => {
            named(node, Type)
        }
        "type_alias_declaration" => Some(Found {
            body: field(node, "value").filter(|value| value.kind() == "object_type"),
            ..named(node, Type)?
        }),
        "internal_module" | "module" => named(node, Module),
        "export_statement" => bound(child_of_kind(node, &["default"])?, field(node, "value")?, Function),
        "pair" => bound(field(node, "key")?, field(node, "value")?, Method),
        "field_definition" => bound(field(node, "property")?, field(node, "value")?, Method),
        "public_field_definition" => bound(field(node, "name")?, field(node, "value")?, Method),
        "property_signature" if place.owner == Some(Type) => {
            child_of_kind(field(node, "type")?, &["function_type"]).and_then(|_| named(node, Method))
        }
        "assignment_expression" => {
            let (target, value) = (field(node, "left")?, field(node, "right")?);
            let owner = field(target, "object").map_or("", |object| source(object, text));
            let kind = if owner == "this" || owner.ends_with(".prototype") { Method } else { Function };
            let own_name = field(value, "name").filter(|_| source(target, text) == "module.exports");
            bound(own_name.or_else(|| last_segment(target))?, value, kind)
        }
        "variable_declarator" => {
            let name = field(node, "name").filter(|name| name.kind() == "identifier")?;
            let value = field(node, "value");
            let callee = value.and_then(|value| field(value, "function")).map(|callee| source(callee, text));
            value.and_then(|value| bound(name, wrapped(value, callee).unwrap_or(value), Function)).or_else(|| {
                (!place.local && callee != Some("require")).then_some(Found { kind: Constant, name, body: None })
            })
        }
        _ => None,
    }
}

/// The function inside a call that is known to return it with the same parameters.
fn wrapped<'t>(call: Node<'t>, callee: Option<&str>) -> Option<Node<'t>> {
    let wrapper = callee?.rsplit('.').next()?;
    ["memo", "forwardRef", "useCallback", "debounce", "throttle"].contains(&wrapper).then_some(())?;
    field(call, "arguments")?.named_child(0)
}

/// A name that is given a function or class as its value.
fn bound<'t>(name: Node<'t>, mut value: Node<'t>, kind: Kind) -> Option<Found<'t>> {
    for _ in 0..MAX_DESCENT {
        let body = field(value, "body");
        match value.kind() {
            "arrow_function" | "function_expression" | "generator_function" => return Some(Found { kind, name, body }),
            "class" => return Some(Found { kind: Type, name, body }),
            "parenthesized_expression" | "as_expression" | "satisfies_expression" => value = value.named_child(0)?,
            _ => break,
        }
    }
    None
}

fn go<'t>(node: Node<'t>, kind: &str, place: &Surroundings) -> Option<Found<'t>> {
    match kind {
        "function_declaration" => named(node, Function),
        "method_declaration" | "method_elem" => named(node, Method),
        "type_spec" | "type_alias" => {
            let body = field(node, "type").and_then(|shape| child_of_kind(shape, &["field_declaration_list", "{"]));
            Some(Found { body, ..named(node, Type)? })
        }
        "const_spec" | "var_spec" if !place.local => named(node, Constant),
        _ => None,
    }
}

fn java_or_csharp<'t>(node: Node<'t>, kind: &str, place: &Surroundings<'t>, text: &str) -> Option<Found<'t>> {
    match kind {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "struct_declaration"
        | "annotation_type_declaration"
        | "delegate_declaration" => named(node, Type),
        "method_declaration"
        | "constructor_declaration"
        | "compact_constructor_declaration"
        | "destructor_declaration"
        | "annotation_type_element_declaration" => named(node, Method),
        "local_function_statement" => named(node, Function),
        "operator_declaration" => {
            Some(Found { kind: Method, name: field(node, "operator")?, body: field(node, "body") })
        }
        "property_declaration" => {
            Some(Found { body: field(node, "accessors").or_else(|| field(node, "value")), ..named(node, Method)? })
        }
        "namespace_declaration" | "file_scoped_namespace_declaration" => named(node, Module),
        "field_declaration" | "constant_declaration" if !place.local => {
            let holder = child_of_kind(node, &["variable_declaration"]).unwrap_or(node);
            let name = field(child_of_kind(holder, &["variable_declarator"])?, "name")?;
            let has = |word| has_word_before(node, name, word, text);
            (kind == "constant_declaration" || has("const") || has("static") && (has("final") || has("readonly")))
                .then_some(Found { kind: Constant, name, body: None })
        }
        _ => None,
    }
}

fn has_word_before(node: Node, name: Node, word: &str, text: &str) -> bool {
    text.get(node.start_byte()..name.start_byte()).is_some_and(|head| head.split_whitespace().any(|own| own == word))
}

fn c_family<'t>(node: Node<'t>, kind: &str, place: &Surroundings<'t>, text: &str) -> Option<Found<'t>> {
    match kind {
        "function_definition" | "declaration" | "field_declaration" => {
            let declarator = declarator(node)?;
            let name = last_segment(declarator.name)?;
            let body = field(node, "body");
            let kind = match (declarator.is_function, declarator.name.kind()) {
                // Inside a function, `T value(argument);` reads like a prototype.
                _ if place.local && body.is_none() => return None,
                (true, "qualified_identifier") => Method,
                (true, _) => Function,
                _ if body.is_none() && is_c_constant(node, name, text) => Constant,
                _ => return None,
            };
            Some(Found { kind, name, body })
        }
        "type_definition" => {
            let body = field(node, "type").and_then(|shape| field(shape, "body"));
            Some(Found { kind: Type, name: declarator(node)?.name, body })
        }
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            let name = last_segment(field(node, "name")?)?;
            let alias = place.parent.filter(|parent| parent.kind() == "type_definition").and_then(declarator);
            let repeated = alias.is_some_and(|alias| source(alias.name, text) == source(name, text));
            (!repeated).then_some(Found { kind: Type, name, body: Some(field(node, "body")?) })
        }
        "alias_declaration" | "concept_definition" => named(node, Type),
        "namespace_definition" => named(node, Module),
        "preproc_def" | "preproc_function_def" => named(node, Macro),
        _ => None,
    }
}

fn is_c_constant(node: Node, name: Node, text: &str) -> bool {
    let has = |word| has_word_before(node, name, word, text);
    has("constexpr") || has("const") && (node.kind() == "declaration" || has("static"))
}

struct Declarator<'t> {
    name: Node<'t>,
    is_function: bool,
}

/// The layer nearest the name decides: `*f(void)` is a function and `(*f)(void)` is a pointer.
fn declarator(declaration: Node<'_>) -> Option<Declarator<'_>> {
    let mut name = field(declaration, "declarator")?;
    let mut is_function = false;
    for _ in 0..MAX_DESCENT {
        match name.kind() {
            "function_declarator" => is_function = true,
            "pointer_declarator" | "reference_declarator" | "array_declarator" => is_function = false,
            "parenthesized_declarator" | "attributed_declarator" | "init_declarator" => {}
            _ => return Some(Declarator { name, is_function }),
        }
        name = field(name, "declarator").or_else(|| name.named_child(0))?;
    }
    None
}

fn ruby<'t>(node: Node<'t>, kind: &str) -> Option<Found<'t>> {
    let kind = match kind {
        "method" => Function,
        "singleton_method" => Method,
        "class" => Type,
        "module" => Module,
        "assignment" => {
            let name = field(node, "left").filter(|left| left.kind() == "constant")?;
            return Some(Found { kind: Constant, name, body: None });
        }
        _ => return None,
    };
    let name = field(node, "name")?;
    let body = field(node, "body").or_else(|| child_of_kind(node, &["end"]));
    Some(Found { kind, name: last_segment(name).unwrap_or(name), body })
}

fn php<'t>(node: Node<'t>, kind: &str) -> Option<Found<'t>> {
    match kind {
        "function_definition" => named(node, Function),
        "method_declaration" => named(node, Method),
        "class_declaration" | "interface_declaration" | "trait_declaration" | "enum_declaration" => named(node, Type),
        "namespace_definition" => named(node, Module),
        "const_element" => Some(Found { kind: Constant, name: node.named_child(0)?, body: None }),
        _ => None,
    }
}

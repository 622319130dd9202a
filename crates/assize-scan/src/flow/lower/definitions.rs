//! Lowers functions, classes and imports.

use std::mem::{replace, take};

use tree_sitter::Node;

use super::{Lowering, expr_at};
use crate::flow::naming::{field_name, first_dotted_name, module_name};
use crate::flow::program::{ExprKind, Function, Parameter};
use crate::flow::syntax_table::Role;

// A field's declarations are read at each use of the field, so their size and their number are limited.
const MAX_DECLARATION_BYTES: usize = 200;
const MAX_DECLARATIONS: usize = 16;

impl Lowering<'_> {
    pub(super) fn lower_function(&mut self, node: Node<'_>) -> ExprKind {
        let mut decorators = take(&mut self.pending_decorators);
        decorators.extend(self.child_decorators(node));
        let id = self.program.functions.len();
        let class = self.current_class.take();
        let parent = replace(&mut self.current_function, id);
        // The entry is added now, so that the functions inside this one can register themselves in it.
        self.program.functions.push(Function::empty(Some(parent)));
        self.program.functions[parent].nested.push(id);

        let mut parameters = self.lower_parameters(self.part(node, 1));
        let takes_self = class.is_some()
            && parameters.first().is_some_and(|first| matches!(first.target.name(), Some("self" | "cls")));
        let receiver =
            if takes_self { Some(parameters.remove(0)) } else { self.lower_parameters(self.part(node, 3)).pop() };
        let receiver_type = || Some(first_dotted_name(&receiver.as_ref()?.declared_type).to_ascii_lowercase());
        let owner = class.clone().or_else(receiver_type);
        let name = self.part(node, 0).map(|name| self.text_of(name).to_owned());
        let mut body = *self.lower_part(node, 2);
        // A body that is an expression, as in a lambda, is the function's result.
        let is_expression = self.part(node, 2).is_some_and(|body| !body.kind().ends_with("block"));
        if is_expression || self.spec.returns_last_expression {
            body = expr_at(node, ExprKind::Return(Box::new(body)));
        }
        let nested = take(&mut self.program.functions[id].nested);
        self.program.functions[id] =
            Function { name, owner, parent: Some(parent), nested, decorators, receiver, parameters, body };
        self.current_function = parent;
        self.current_class = class;
        ExprKind::Function(id)
    }

    /// Returns the text of the decorators that are inside `node`, as Java's annotations are, and not before it.
    fn child_decorators(&self, node: Node<'_>) -> Vec<String> {
        let ungroup =
            |child| if self.role(child) == Some(Role::Decorators) { self.children(child) } else { vec![child] };
        let children = self.children(node).into_iter().flat_map(ungroup);
        let decorators = children.filter(|child| self.role(*child) == Some(Role::Decorator));
        decorators.map(|decorator| self.text_of(decorator).to_owned()).collect()
    }

    fn lower_parameters(&mut self, list: Option<Node<'_>>) -> Vec<Parameter> {
        let Some(list) = list else { return Vec::new() };
        // In `x => …`, a single name takes the place of the list.
        let nodes = if self.role(list) == Some(Role::Name) { vec![list] } else { self.children(list) };
        let mut parameters = Vec::new();
        for node in nodes {
            if self.role(node) != Some(Role::Parameter) {
                let target = self.lower(node);
                parameters.push(Parameter { target, declared_type: String::new(), decorators: Vec::new() });
                continue;
            }
            let mut decorators = self.child_decorators(node);
            if let Some(default) = self.part(node, 2) {
                decorators.push(self.text_of(default).to_owned());
            }
            // In Go's `a, b string`, one node declares several parameters.
            for target in self.parts(node, 0) {
                let declared_type = self.part_text(node, 1).to_owned();
                parameters.push(Parameter {
                    target: self.lower(target),
                    declared_type,
                    decorators: decorators.clone(),
                });
            }
        }
        parameters
    }

    pub(super) fn lower_class(&mut self, node: Node<'_>) -> ExprKind {
        // Any pending decorators belong to the class, and not to its first method.
        self.pending_decorators.clear();
        let name = self.part_text(node, 0).to_ascii_lowercase();
        let outer = self.current_class.replace(name);
        let members = self.lower_children(self.part(node, 1).unwrap_or(node));
        self.current_class = outer;
        members
    }

    /// Fills `Program::fields` with the declarations of the typed fields in the whole file.
    pub(super) fn collect_fields(&mut self, root: Node<'_>) {
        let mut signature_end = 0;
        assize_syntax::visit(root, |node, _| {
            // A function's parameters are not fields, but a type that is defined in its body may have some.
            if self.role(node) == Some(Role::Function) {
                signature_end = self.part(node, 2).map_or(node.end_byte(), |body| body.start_byte());
            }
            if node.start_byte() >= signature_end {
                self.add_fields_declared_by(node);
            }
            true
        });
        self.program.fields.retain(|_, declarations| declarations.len() <= MAX_DECLARATIONS);
    }

    fn add_fields_declared_by(&mut self, node: Node<'_>) {
        let Some([name_part, type_part]) = self.spec.fields.get(node.kind()) else { return };
        let Some(field_type) = node.child_by_field_name(type_part) else { return };
        for name in node.children_by_field_name(name_part, &mut node.walk()) {
            // Decorators before the field, and a default value after it, may restrict it as much as its type does.
            let before = &self.text[node.start_byte()..name.start_byte().min(field_type.start_byte())];
            let after = &self.text[name.end_byte().max(field_type.end_byte())..node.end_byte()];
            let pieces = [before, self.text_of(field_type), after];
            let declaration = pieces.map(|text| &text[..text.floor_char_boundary(MAX_DECLARATION_BYTES)]).join(" ");
            let key = field_name(first_dotted_name(self.text_of(name)));
            self.program.fields.entry(key).or_default().push(declaration);
        }
    }

    /// Lowers an import to assignments that bind each imported name to its full dotted name.
    pub(super) fn lower_import(&mut self, node: Node<'_>) -> ExprKind {
        let module_node = self.part(node, 0);
        let module = module_name(self.part_text(node, 0));
        let mut bindings = Vec::new();
        assize_syntax::visit(node, |inner, _| {
            if Some(inner) == module_node {
                return false;
            }
            let (member, local_name) = match self.role(inner) {
                // A default import binds the module itself.
                Some(Role::Name) => ("", self.text_of(inner)),
                Some(Role::Alias) if self.part(inner, 1).is_some() => {
                    (self.part_text(inner, 0), self.part_text(inner, 1))
                }
                Some(Role::Alias) => (self.text_of(inner), self.text_of(inner)),
                _ => return true,
            };
            let value = Box::new(expr_at(inner, ExprKind::Module(module_name(&format!("{module}.{member}")))));
            let target = Box::new(expr_at(inner, ExprKind::Name(local_name.to_owned())));
            bindings.push(expr_at(inner, ExprKind::Assign { target, value, is_local: true }));
            false
        });
        ExprKind::Sequence(bindings)
    }
}

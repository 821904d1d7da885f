//! Finds the static arrays of plain structs in C++ source.
//!
//! Since C++20, clang works out `Node nodes[8000000];` element by element, in seconds and gigabytes,
//! and no flag stops it. `Node nodes[8000000]{};` means the same, and takes it no time. The braces
//! are harmless on any static array, but make it slower where the elements have initial values.

use std::collections::HashSet;

use super::c_tokens::{Token, tokens};

/// The offsets at which `{}` should be inserted, in order.
pub(super) fn find(source: &[u8]) -> Vec<usize> {
    let mut scan = Scan {
        scope: Scope::new(Kind::Namespace),
        enclosing: Vec::new(),
        plain_types: [&b"array"[..]].into(),
        found: Vec::new(),
    };
    let mut previous = Token { text: b";", start: 0 };
    for token in tokens(source) {
        scan.read(previous, token);
        previous = token;
    }
    scan.found
}

#[derive(Clone, Copy, PartialEq)]
enum Kind<'a> {
    Namespace,
    /// A struct is plain until it shows a constructor, an initial value or a hidden member.
    Struct {
        name: &'a [u8],
        is_plain: bool,
        /// A `class` hides its members, unless it starts with `public`.
        is_class: bool,
    },
    /// A function's body, an initialiser or any other braces.
    Block,
}

struct Scope<'a> {
    kind: Kind<'a>,
    statement: Statement<'a>,
}

impl<'a> Scope<'a> {
    fn new(kind: Kind<'a>) -> Self {
        Self { kind, statement: Statement::default() }
    }
}

/// What has been read of the statement in progress, outside its parentheses and brackets.
#[derive(Default)]
struct Statement<'a> {
    tokens: HashSet<&'a [u8]>,
    nesting: u32,
    has_plain_type: bool,
    is_in_initialiser: bool,
}

impl Statement<'_> {
    fn has_any(&self, tokens: &[&str]) -> bool {
        tokens.iter().any(|token| self.tokens.contains(token.as_bytes()))
    }
}

struct Scan<'a> {
    scope: Scope<'a>,
    enclosing: Vec<Scope<'a>>,
    plain_types: HashSet<&'a [u8]>,
    found: Vec<usize>,
}

impl<'a> Scan<'a> {
    fn read(&mut self, previous: Token<'a>, token: Token<'a>) {
        let statement = &mut self.scope.statement;
        match token.text {
            b"{" => self.open_scope(previous),
            b"}" => self.close_scope(),
            b")" | b"]" => statement.nesting = statement.nesting.saturating_sub(1),
            b"(" | b"[" if statement.nesting > 0 => statement.nesting += 1,
            _ if statement.nesting > 0 => {}
            b"," | b";" => self.end_declarator(previous, token),
            _ => self.read_at_top(previous, token),
        }
    }

    fn read_at_top(&mut self, previous: Token<'a>, token: Token<'a>) {
        let Scope { kind, statement } = &mut self.scope;
        if let Kind::Struct { name, is_plain, is_class } = kind {
            *is_plain &= match token.text {
                first if *is_class && previous.text == b"{" => first == b"public",
                b"(" => previous.text != *name,
                b"=" => statement.has_any(&["operator", "static", "using"]),
                word => ![&b"private"[..], b"protected", b"virtual"].contains(&word),
            };
        }
        // After a `<`, a type is a template's argument and not the type that is declared.
        statement.has_plain_type |= self.plain_types.contains(token.text) && !statement.has_any(&["<"]);
        statement.is_in_initialiser |= token.text == b"=";
        statement.nesting += u32::from(matches!(token.text, b"(" | b"["));
        statement.tokens.insert(token.text);
    }

    fn end_declarator(&mut self, last: Token<'a>, separator: Token<'a>) {
        let Scope { kind, statement } = &mut self.scope;
        let is_static = *kind == Kind::Namespace || (*kind == Kind::Block && statement.has_any(&["static"]));
        if statement.has_plain_type && !statement.is_in_initialiser {
            if statement.has_any(&["typedef"]) {
                self.plain_types.extend(last.is_word().then_some(last.text));
            } else if is_static && last.text == b"]" && !statement.has_any(&["extern", "("]) {
                self.found.push(last.end());
            }
        }
        statement.is_in_initialiser = false;
        if separator.text == b";" {
            *statement = Statement::default();
        }
    }

    fn open_scope(&mut self, previous: Token<'a>) {
        let Scope { kind: outer, statement } = &mut self.scope;
        let kind = if statement.has_any(&["namespace"]) || previous.text.starts_with(b"\"C") {
            Kind::Namespace
        } else if statement.has_any(&["struct", "class", "union"]) && !statement.has_any(&["(", "=", "["]) {
            let is_plain = !statement.has_any(&[":", "template"]);
            Kind::Struct { name: previous.text, is_plain, is_class: statement.has_any(&["class"]) }
        } else {
            // In a struct, braces that follow no parameters are a member's initial value.
            if let Kind::Struct { is_plain, .. } = outer {
                *is_plain &= statement.has_any(&["(", "enum"]);
            }
            Kind::Block
        };
        self.enclosing.push(std::mem::replace(&mut self.scope, Scope::new(kind)));
    }

    fn close_scope(&mut self) {
        let Some(outer) = self.enclosing.pop() else { return };
        let closed = std::mem::replace(&mut self.scope, outer);
        let statement = &mut self.scope.statement;
        match closed.kind {
            Kind::Struct { name, is_plain, .. } => {
                statement.has_plain_type = is_plain;
                if is_plain && name != b"struct" && name != b"union" {
                    self.plain_types.insert(name);
                }
            }
            Kind::Block if statement.is_in_initialiser && !statement.has_any(&["operator"]) => {}
            Kind::Block if statement.nesting > 0 || (statement.has_plain_type && !statement.has_any(&["("])) => {}
            Kind::Block | Kind::Namespace => *statement = Statement::default(),
        }
    }
}

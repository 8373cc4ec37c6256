//! What a script names, and whether it can carry anything from one row to the next. Rows run on several cores only if it
//! provably cannot: each variable is set before it is read, and no object that outlives a row is changed. Whatever is not
//! understood here counts as carrying.

use std::collections::HashSet;
use std::ops::ControlFlow;

use boa_engine::Source;
use boa_engine::ast::declaration::{Binding, Declaration, Variable};
use boa_engine::ast::expression::access::{PropertyAccess, PropertyAccessField};
use boa_engine::ast::expression::literal::{LiteralKind, PropertyDefinition};
use boa_engine::ast::expression::operator::assign::{AssignOp, AssignTarget};
use boa_engine::ast::expression::operator::binary::BinaryOp;
use boa_engine::ast::expression::operator::unary::UnaryOp;
use boa_engine::ast::expression::operator::update::UpdateTarget;
use boa_engine::ast::expression::{Expression, Identifier};
use boa_engine::ast::function::{FormalParameterList, FunctionBody};
use boa_engine::ast::operations::{bound_names, lexically_declared_names, var_declared_names};
use boa_engine::ast::scope::Scope;
use boa_engine::ast::statement::iteration::IterableLoopInitializer;
use boa_engine::ast::statement::{Block, Statement};
use boa_engine::ast::visitor::{VisitWith, Visitor};
use boa_engine::ast::{Script, StatementListItem};
use boa_engine::interner::{Interner, Sym};
use boa_engine::parser::Parser;
use samovar_model::{Problem, Result};

use crate::{codes, library};

const MAX_KILOBYTES: usize = 256;
const MAX_DEPTH: usize = 100;

const CONSTANTS: &str = "undefined NaN Infinity arguments Math JSON Number String Boolean BigInt Date RegExp Array Error TypeError \
    RangeError parseInt parseFloat isNaN isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent";

/// Methods that change nothing, whatever they are called on. So do those that start with `get` or `to`.
const HARMLESS: &str = "abs acos asin at atan atan2 cbrt ceil charAt charCodeAt codePointAt concat contains cos endsWith entries equals \
    equalsIgnoreCase every exp filter find findIndex flat flatMap floor forEach from fromCharCode fromCodePoint hasOwnProperty \
    hypot includes indexOf isArray isFinite isInteger isNaN join keys lastIndexOf localeCompare log log10 log2 map match max min \
    normalize now padEnd padStart parse parseFloat parseInt pow random reduce repeat replace replaceAll round search sign sin \
    slice some split sqrt startsWith stringify substr substring tan trim trimEnd trimStart trunc UTC valueOf values";

/// Methods that change only what they are called on. So do those that start with `set`.
const CHANGING: &str = "push pop shift unshift splice sort reverse fill test exec";

/// In a start script, what gives each core another value, or makes something that moves on as it is read.
const UNSTEADY: &str = "Date random RegExp keys values entries trans_Status";

/// Ways to an object that every row shares.
const BACK_DOORS: &str = "prototype __proto__ constructor getPrototypeOf setPrototypeOf getOwnPropertyDescriptor getOwnPropertyDescriptors callee";

fn is_among(name: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// The names that a script uses as variables or functions, and declares nowhere at its top level.
pub fn free_names(text: &str) -> Result<HashSet<String>> {
    let mut scripts = Scripts::default();
    let script = scripts.parse(text)?;
    Ok(&scripts.names(&script, false) - &scripts.declared(&script))
}

#[derive(Default)]
pub struct Scripts {
    interner: Interner,
}

impl Scripts {
    pub fn parse(&mut self, text: &str) -> Result<Script> {
        let depths = text.bytes().scan(0usize, |depth, byte| {
            *depth = (*depth + usize::from(b"([{".contains(&byte))).saturating_sub(b")]}".contains(&byte).into());
            Some(*depth)
        });
        if text.len() > MAX_KILOBYTES << 10 || depths.max() > Some(MAX_DEPTH) {
            return Err(Problem::new(codes::SCRIPT_TOO_LARGE)
                .arg("limit", MAX_KILOBYTES)
                .arg("depth", MAX_DEPTH)
                .into());
        }
        let parsed = Parser::new(Source::from_bytes(text)).parse_script(&Scope::new_global(), &mut self.interner);
        parsed.map_err(|cause| Problem::because(codes::BAD_SCRIPT, cause).into())
    }

    pub fn name(&self, symbol: Sym) -> String {
        self.interner.resolve_expect(symbol).to_string()
    }

    /// `None` for a literal with half of a character.
    pub fn exact(&self, symbol: Sym) -> Option<&str> {
        self.interner.resolve_expect(symbol).utf8()
    }

    /// Every name in it, also those of properties.
    pub fn mentioned(&self, script: &Script) -> HashSet<String> {
        self.names(script, true)
    }

    fn names(&self, script: &Script, with_properties: bool) -> HashSet<String> {
        struct Names(HashSet<Sym>, bool);
        impl Visitor<'_> for Names {
            type BreakTy = ();

            fn visit_identifier(&mut self, name: &Identifier) -> Flow {
                self.0.insert(name.sym());
                GO_ON
            }

            fn visit_property_access_field(&mut self, field: &PropertyAccessField) -> Flow {
                match field {
                    PropertyAccessField::Const(name) if self.1 => self.visit_identifier(name),
                    PropertyAccessField::Const(_) => GO_ON,
                    PropertyAccessField::Expr(key) => self.visit_expression(key),
                }
            }
        }
        let mut names = Names(HashSet::new(), with_properties);
        let _ = names.visit_script(script);
        names.0.into_iter().map(|symbol| self.name(symbol)).collect()
    }

    /// The variables and functions of its top level.
    pub fn declared(&self, script: &Script) -> HashSet<String> {
        var_declared_names(script)
            .into_iter()
            .chain(lexically_declared_names(script))
            .map(|symbol| self.name(symbol))
            .collect()
    }

    /// Whether each row's `outputs` depend on that row's `fields` alone.
    pub fn is_stateless(&self, start: &Script, code: &Script, fields: &HashSet<String>, outputs: &[String]) -> bool {
        let (shared, own) = (self.declared(start), self.declared(code));
        // Each core runs the start script for itself, so all must get the same from it.
        let differs = self
            .mentioned(start)
            .iter()
            .any(|name| is_among(name, UNSTEADY) || library::logs(name) || fields.contains(name));
        let given = CONSTANTS
            .split_whitespace()
            .chain(library::harmless())
            .map(str::to_owned)
            .filter(|name| !own.contains(name));
        let given: HashSet<_> = given.chain(shared.iter().cloned()).collect();
        let has_start = !start.statements().is_empty();
        let walk = |script: &Script, fixed: HashSet<String>, set: HashSet<String>| {
            let functions = script.statements().iter().filter_map(|item| match item {
                StatementListItem::Declaration(declaration) => match &**declaration {
                    Declaration::FunctionDeclaration(function) => Some(self.name(function.name().sym())),
                    _ => None,
                },
                StatementListItem::Statement(_) => None,
            });
            let set: HashSet<_> = set.into_iter().chain(functions).collect();
            let mut walk = Walk { scripts: self, at_entry: set.clone(), set, fixed, locals: None, has_start };
            walk.visit_script(script).is_continue().then_some(walk.set)
        };
        let built_in = given.difference(&shared).cloned().collect();
        let is_set_up = !differs && shared.is_disjoint(&own) && walk(start, built_in, shared.clone()).is_some();
        let fixed: HashSet<_> = given.difference(fields).cloned().collect();
        let at_entry: HashSet<_> = fields.iter().cloned().chain([library::STATUS.to_owned()]).collect();
        let at_end = walk(code, fixed.clone(), at_entry.clone());
        let is_never_written = |name: &String| {
            let fixed = fixed.iter().chain([name]).cloned().collect();
            !self.mentioned(start).contains(name) && walk(code, fixed, at_entry.clone()).is_some()
        };
        let is_by_hand = self.mentioned(code).contains("putRow") && self.mentioned(code).contains("skipRow");
        let is_set = |set: &HashSet<String>, name: &String| {
            set.contains(name) || shared.contains(name) || (is_by_hand && is_never_written(name))
        };
        is_set_up && at_end.is_some_and(|set| outputs.iter().all(|name| is_set(&set, name)))
    }
}

type Flow = ControlFlow<()>;

const GO_ON: Flow = ControlFlow::Continue(());
const CARRIES: Flow = ControlFlow::Break(());

fn require(is_safe: bool) -> Flow {
    if is_safe { GO_ON } else { CARRIES }
}

/// Follows the order of evaluation, and breaks off at the first thing that might carry state.
struct Walk<'a> {
    scripts: &'a Scripts,
    /// The variables that this row has set on every way here.
    set: HashSet<String>,
    /// Those that are set before its first statement, and so whenever a declared function is called.
    at_entry: HashSet<String>,
    /// Names that outlive a row, and may only be read.
    fixed: HashSet<String>,
    /// Inside a function, its own variables.
    locals: Option<HashSet<String>>,
    /// Whether a variable may hold an object that the start script made.
    has_start: bool,
}

impl Walk<'_> {
    fn read(&self, name: &Identifier) -> Flow {
        let name = self.scripts.name(name.sym());
        require(self.set.contains(&name) || self.fixed.contains(&name))
    }

    fn write(&mut self, name: &Identifier) -> Flow {
        let name = self.scripts.name(name.sym());
        require(self.locals.as_ref().map_or(!self.fixed.contains(&name), |locals| locals.contains(&name)))?;
        self.set.insert(name);
        GO_ON
    }

    /// Walks something that may not run. Gives what would be set if it did.
    fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> ControlFlow<(), HashSet<String>> {
        let before = self.set.clone();
        walk(self)?;
        ControlFlow::Continue(std::mem::replace(&mut self.set, before))
    }

    fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.maybe(walk).map_continue(drop)
    }

    fn either(&mut self, one: impl FnOnce(&mut Self) -> Flow, other: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (one, other) = (self.maybe(one)?, self.maybe(other)?);
        self.set = &one & &other;
        GO_ON
    }

    /// Its variables are new at each call, so it may read them unset.
    fn function(&mut self, parameters: &FormalParameterList, body: &FunctionBody, outside: HashSet<String>) -> Flow {
        let own =
            bound_names(parameters).into_iter().chain(var_declared_names(body)).chain(lexically_declared_names(body));
        let own: HashSet<_> = own.map(|symbol| self.scripts.name(symbol)).collect();
        let mut inner = Walk {
            set: &outside | &own,
            at_entry: &outside | &own,
            fixed: self.fixed.clone(),
            locals: Some(own),
            ..*self
        };
        inner.visit_formal_parameter_list(parameters)?;
        inner.visit_function_body(body)
    }

    fn property(&self, name: Sym, is_called: bool) -> Flow {
        let name = self.scripts.name(name);
        let is_changing = is_among(&name, CHANGING) || name.starts_with("set");
        let is_harmless =
            is_among(&name, HARMLESS) || name.starts_with("get") || name.starts_with("to") || name == "size";
        require(!is_among(&name, BACK_DOORS) && !library::is_group(&name))?;
        require(if is_changing { is_called && !self.has_start } else { is_harmless || !is_called })
    }

    fn access(&mut self, access: &PropertyAccess, is_called: bool) -> Flow {
        let PropertyAccess::Simple(access) = access else { return CARRIES };
        // `Object` has methods that change anything, so it may only be called on, and never be passed around.
        if !is_called
            || !matches!(access.target(), Expression::Identifier(name) if self.scripts.name(name.sym()) == "Object")
        {
            self.visit_expression(access.target())?;
        }
        match access.field() {
            PropertyAccessField::Const(name) => self.property(name.sym(), is_called),
            PropertyAccessField::Expr(key)
                if let Expression::Literal(literal) = &**key
                    && let LiteralKind::String(name) = literal.kind() =>
            {
                self.property(*name, is_called)
            }
            PropertyAccessField::Expr(key) => require(!is_called).map_continue(|()| self.visit_expression(key))?,
        }
    }

    fn each(&mut self, variable: &IterableLoopInitializer, over: &Expression, body: &Statement) -> Flow {
        self.visit_expression(over)?;
        self.perhaps(|walk| {
            match variable {
                IterableLoopInitializer::Identifier(name) => walk.write(name),
                IterableLoopInitializer::Let(Binding::Identifier(name))
                | IterableLoopInitializer::Const(Binding::Identifier(name)) => walk.write(name),
                IterableLoopInitializer::Var(variable) => match variable.binding() {
                    Binding::Identifier(name) => walk.write(name),
                    Binding::Pattern(_) => CARRIES,
                },
                _ => CARRIES,
            }?;
            walk.visit_statement(body)
        })
    }
}

impl<'ast> Visitor<'ast> for Walk<'_> {
    type BreakTy = ();

    fn visit_variable(&mut self, variable: &'ast Variable) -> Flow {
        match (variable.binding(), variable.init()) {
            (Binding::Identifier(name), Some(value)) => {
                self.visit_expression(value).map_continue(|()| self.write(name))?
            }
            (Binding::Identifier(_), None) => GO_ON,
            (Binding::Pattern(_), _) => CARRIES,
        }
    }

    fn visit_declaration(&mut self, declaration: &'ast Declaration) -> Flow {
        match declaration {
            Declaration::FunctionDeclaration(function) => {
                self.function(function.parameters(), function.body(), self.at_entry.clone())
            }
            Declaration::Lexical(_) => declaration.visit_with(self),
            _ => CARRIES,
        }
    }

    /// Its own `let` hides a variable of that name, and does not set it.
    fn visit_block(&mut self, block: &'ast Block) -> Flow {
        let own = lexically_declared_names(block).into_iter().map(|symbol| self.scripts.name(symbol));
        let hidden: Vec<_> = own.filter(|name| !self.set.contains(name)).collect();
        block.visit_with(self)?;
        self.set.retain(|name| !hidden.contains(name));
        GO_ON
    }

    fn visit_statement(&mut self, statement: &'ast Statement) -> Flow {
        match statement {
            Statement::If(branch) => {
                self.visit_expression(branch.cond())?;
                self.either(
                    |walk| walk.visit_statement(branch.body()),
                    |walk| branch.else_node().map_or(GO_ON, |other| walk.visit_statement(other)),
                )
            }
            Statement::Try(attempt) => {
                let caught = |walk: &mut Self| {
                    let Some(catch) = attempt.catch() else { return GO_ON };
                    let error =
                        catch.parameter().into_iter().flat_map(bound_names).map(|symbol| walk.scripts.name(symbol));
                    let hidden: Vec<_> = error.filter(|name| !walk.set.contains(name)).collect();
                    walk.set.extend(hidden.clone());
                    walk.visit_block(catch.block())?;
                    walk.set.retain(|name| !hidden.contains(name));
                    GO_ON
                };
                self.perhaps(|walk| attempt.finally().map_or(GO_ON, |last| walk.visit_block(last.block())))?;
                self.either(|walk| walk.visit_block(attempt.block()), caught)
            }
            Statement::Switch(switch) => {
                self.visit_expression(switch.val())?;
                switch.cases().iter().try_for_each(|case| {
                    self.perhaps(|walk| case.condition().map_or(GO_ON, |value| walk.visit_expression(value)))?;
                    self.perhaps(|walk| walk.visit_statement_list(case.body()))
                })
            }
            // A `continue` reaches the step, or the condition of a `do`, without the rest of the body.
            Statement::ForLoop(repeat) => self.perhaps(|walk| {
                repeat.init().map_or(GO_ON, |init| walk.visit_for_loop_initializer(init))?;
                repeat.condition().map_or(GO_ON, |condition| walk.visit_expression(condition))?;
                walk.perhaps(|walk| repeat.final_expr().map_or(GO_ON, |step| walk.visit_expression(step)))?;
                walk.visit_statement(repeat.body())
            }),
            Statement::DoWhileLoop(repeat) => {
                self.perhaps(|walk| walk.visit_statement(repeat.body()))?;
                self.perhaps(|walk| walk.visit_expression(repeat.cond()))
            }
            Statement::ForInLoop(repeat) => self.each(repeat.initializer(), repeat.target(), repeat.body()),
            Statement::ForOfLoop(repeat) => self.each(repeat.initializer(), repeat.iterable(), repeat.body()),
            Statement::WhileLoop(_) | Statement::Labelled(_) => self.perhaps(|walk| statement.visit_with(walk)),
            Statement::With(_) => CARRIES,
            _ => statement.visit_with(self),
        }
    }

    fn visit_property_definition(&mut self, property: &'ast PropertyDefinition) -> Flow {
        match property {
            PropertyDefinition::IdentifierReference(name) => self.read(name),
            PropertyDefinition::Property(..) | PropertyDefinition::SpreadObject(_) => property.visit_with(self),
            _ => CARRIES,
        }
    }

    fn visit_expression(&mut self, expression: &'ast Expression) -> Flow {
        match expression {
            Expression::Identifier(name) => self.read(name),
            Expression::Assign(assignment) => {
                let AssignTarget::Identifier(name) = assignment.lhs() else { return CARRIES };
                if assignment.op() == AssignOp::Assign {
                    self.visit_expression(assignment.rhs())?;
                } else {
                    self.read(name)?;
                    self.perhaps(|walk| walk.visit_expression(assignment.rhs()))?;
                }
                self.write(name)
            }
            Expression::Update(update) => match update.target() {
                UpdateTarget::Identifier(name) => self.read(name).map_continue(|()| self.write(name))?,
                UpdateTarget::PropertyAccess(_) => CARRIES,
            },
            Expression::Unary(unary) if unary.op() == UnaryOp::Delete => CARRIES,
            Expression::Binary(binary) if matches!(binary.op(), BinaryOp::Logical(_)) => {
                self.visit_expression(binary.lhs())?;
                self.perhaps(|walk| walk.visit_expression(binary.rhs()))
            }
            Expression::Conditional(choice) => {
                self.visit_expression(choice.condition())?;
                self.either(
                    |walk| walk.visit_expression(choice.if_true()),
                    |walk| walk.visit_expression(choice.if_false()),
                )
            }
            Expression::PropertyAccess(access) => self.access(access, false),
            Expression::Call(call) => {
                match call.function() {
                    Expression::PropertyAccess(access) => self.access(access, true),
                    Expression::Identifier(name) => self.read(name),
                    _ => CARRIES,
                }?;
                call.args().iter().try_for_each(|argument| self.visit_expression(argument))
            }
            Expression::FunctionExpression(function) => {
                self.function(function.parameters(), function.body(), self.set.clone())
            }
            Expression::ArrowFunction(function) => {
                self.function(function.parameters(), function.body(), self.set.clone())
            }
            // A sticky one moves on with each match.
            Expression::RegExpLiteral(pattern) => require(!self.scripts.name(pattern.flags()).contains('y')),
            Expression::Literal(_) => GO_ON,
            Expression::ArrayLiteral(_)
            | Expression::ObjectLiteral(_)
            | Expression::Spread(_)
            | Expression::TemplateLiteral(_)
            | Expression::New(_)
            | Expression::Unary(_)
            | Expression::Binary(_)
            | Expression::Parenthesized(_) => expression.visit_with(self),
            _ => CARRIES,
        }
    }
}

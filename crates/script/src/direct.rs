//! A script without state, loops or functions of its own, as closures that call boa's operators and built-ins directly.
//! That saves its virtual machine's dispatch. Only the order of evaluation is ours. No error is reported from here: the
//! virtual machine runs that row again, so nothing that leaves a trace may be called.

use std::collections::HashSet;

use boa_engine::ast::StatementListItem;
use boa_engine::ast::declaration::{Binding, Declaration, VariableList};
use boa_engine::ast::expression::access::{PropertyAccess, PropertyAccessField};
use boa_engine::ast::expression::literal::LiteralKind;
use boa_engine::ast::expression::operator::assign::{AssignOp, AssignTarget};
use boa_engine::ast::expression::operator::binary::{ArithmeticOp, BinaryOp, LogicalOp, RelationalOp};
use boa_engine::ast::expression::operator::unary::UnaryOp;
use boa_engine::ast::expression::{Expression, Identifier};
use boa_engine::ast::statement::Statement;
use boa_engine::property::PropertyKey;
use boa_engine::{Context, JsResult, JsString, JsValue};

use crate::analysis::Scripts;
use crate::library::{self, STATUS};
use crate::program::Program;

/// `None` stands for any error.
type Node = Box<dyn Fn(&mut [JsValue], &mut Context) -> Option<JsValue>>;

type Operator = fn(&JsValue, &JsValue, &mut Context) -> JsResult<JsValue>;

fn node(work: impl Fn(&mut [JsValue], &mut Context) -> Option<JsValue> + 'static) -> Node {
    Box::new(work)
}

pub struct Direct {
    body: Node,
    /// The variables: first the fields that it reads, then the status.
    slots: Vec<JsValue>,
    /// The slots of the status and of each output.
    results: Vec<usize>,
}

impl Direct {
    /// `None` if the script needs the virtual machine.
    pub fn new(program: &Program, context: &mut Context) -> Option<Self> {
        let mut scripts = Scripts::default();
        (program.is_stateless && scripts.parse(&program.start).ok()?.statements().is_empty()).then_some(())?;
        let script = scripts.parse(&program.code).ok()?;
        let mut names = Vec::from_iter(program.inputs.iter().map(|input| input.variable.clone()));
        names.iter().all(|name| name != STATUS).then(|| names.push(STATUS.to_owned()))?;
        let mut compiler = Compiler { scripts: &scripts, program, context, names, constants: HashSet::new() };
        let items = script.statements().iter().map(|item| match item {
            StatementListItem::Statement(statement) => compiler.statement(statement),
            StatementListItem::Declaration(declaration) => compiler.lexical(declaration),
        });
        let body = in_turn(items.collect::<Option<_>>()?);
        let results = [STATUS].into_iter().chain(program.outputs.iter().map(|output| &*output.field.variable));
        let results = results.map(|name| compiler.slot(name)).collect::<Option<_>>()?;
        Some(Self { body, slots: vec![JsValue::undefined(); compiler.names.len()], results })
    }

    /// The status and the outputs of a row. Its variables are set before they are read, so none needs clearing.
    pub fn run(
        &mut self,
        field: impl Fn(usize, &mut Context) -> JsResult<JsValue>,
        context: &mut Context,
    ) -> Option<Vec<JsValue>> {
        let status = self.results[0];
        for place in 0..status {
            self.slots[place] = field(place, context).ok()?;
        }
        self.slots[status] = 0.into();
        (self.body)(&mut self.slots, context)?;
        Some(self.results.iter().map(|slot| self.slots[*slot].clone()).collect())
    }
}

struct Compiler<'a> {
    scripts: &'a Scripts,
    program: &'a Program,
    context: &'a mut Context,
    /// The variable of each slot.
    names: Vec<String>,
    constants: HashSet<String>,
}

impl Compiler<'_> {
    fn slot(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// The value of a global that the script does not hide.
    fn global(&mut self, name: &str) -> Option<JsValue> {
        let is_output = self.program.outputs.iter().any(|output| output.field.variable == name);
        let is_hidden = is_output || self.program.declared[1].contains(name) || self.slot(name).is_some();
        let (global, key) = (self.context.global_object(), JsString::from(name));
        (!is_hidden && global.has_property(key.clone(), self.context).ok()?)
            .then(|| global.get(key, self.context).ok())?
    }

    fn read(&mut self, name: &Identifier) -> Option<Node> {
        let name = self.scripts.name(name.sym());
        match self.slot(&name) {
            Some(slot) => Some(node(move |slots, _| Some(slots[slot].clone()))),
            None => self.global(&name).filter(|_| !library::logs(&name)).map(constant),
        }
    }

    fn write(&mut self, name: &Identifier, value: Node) -> Option<Node> {
        let name = self.scripts.name(name.sym());
        (!self.constants.contains(&name) && self.global(&name).is_none()).then_some(())?;
        let slot = self.slot(&name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        Some(node(move |slots, context| value(slots, context).inspect(|value| slots[slot] = value.clone())))
    }

    /// A `let` or `const` of the top level. One whose name is already in use would hide it, or come too late.
    fn lexical(&mut self, declaration: &Declaration) -> Option<Node> {
        let Declaration::Lexical(declaration) = declaration else { return None };
        let each = declaration.variable_list().as_ref().iter().map(|variable| {
            let Binding::Identifier(binding) = variable.binding() else { return None };
            let name = self.scripts.name(binding.sym());
            let value = variable.init().map_or(Some(constant(JsValue::undefined())), |value| self.expression(value))?;
            self.slot(&name).is_none().then_some(())?;
            let write = self.write(binding, value);
            self.constants.extend(declaration.is_const().then_some(name));
            write
        });
        each.collect::<Option<_>>().map(in_turn)
    }

    fn variables(&mut self, variables: &VariableList) -> Option<Node> {
        let each = variables.as_ref().iter().filter_map(|variable| Some((variable.binding(), variable.init()?)));
        let each = each.map(|(binding, value)| {
            let (Binding::Identifier(name), value) = (binding, self.expression(value)?) else { return None };
            self.write(name, value)
        });
        each.collect::<Option<_>>().map(in_turn)
    }

    fn statement(&mut self, statement: &Statement) -> Option<Node> {
        match statement {
            Statement::Empty => Some(in_turn(Vec::new())),
            Statement::Expression(expression) => self.expression(expression),
            Statement::Var(variables) => self.variables(&variables.0),
            Statement::Block(block) => {
                let each = block.statement_list().iter().map(|item| match item {
                    StatementListItem::Statement(statement) => self.statement(statement),
                    StatementListItem::Declaration(_) => None,
                });
                each.collect::<Option<_>>().map(in_turn)
            }
            Statement::If(branch) => {
                let (condition, body) = (self.expression(branch.cond())?, self.statement(branch.body())?);
                Some(choice(condition, body, self.statement(branch.else_node().unwrap_or(&Statement::Empty))?))
            }
            // It is an error, which the virtual machine reports.
            Statement::Throw(_) => Some(node(|_, _| None)),
            _ => None,
        }
    }

    fn expression(&mut self, expression: &Expression) -> Option<Node> {
        Some(match expression {
            Expression::Identifier(name) => self.read(name)?,
            Expression::Parenthesized(inner) => self.expression(inner.expression())?,
            Expression::Literal(literal) => constant(match literal.kind() {
                LiteralKind::String(text) => JsString::from(self.scripts.exact(*text)?).into(),
                LiteralKind::Num(number) => (*number).into(),
                LiteralKind::Int(number) => (*number).into(),
                LiteralKind::Bool(truth) => (*truth).into(),
                LiteralKind::Null => JsValue::null(),
                LiteralKind::Undefined | LiteralKind::BigInt(_) => return None,
            }),
            Expression::Assign(assignment) => {
                let AssignTarget::Identifier(name) = assignment.lhs() else { return None };
                let operator: Option<Operator> = match assignment.op() {
                    AssignOp::Assign => None,
                    AssignOp::Add => Some(JsValue::add),
                    AssignOp::Sub => Some(JsValue::sub),
                    AssignOp::Mul => Some(JsValue::mul),
                    AssignOp::Div => Some(JsValue::div),
                    _ => return None,
                };
                let value = match operator {
                    Some(operator) => binary(operator, self.read(name)?, self.expression(assignment.rhs())?),
                    None => self.expression(assignment.rhs())?,
                };
                self.write(name, value)?
            }
            Expression::Unary(unary) => {
                let value = self.expression(unary.target())?;
                match unary.op() {
                    UnaryOp::Minus => binary(JsValue::mul, value, constant((-1).into())),
                    UnaryOp::Plus => binary(JsValue::mul, value, constant(1.into())),
                    UnaryOp::Not => choice(value, constant(false.into()), constant(true.into())),
                    UnaryOp::TypeOf => node(move |slots, context| Some(value(slots, context)?.js_type_of().into())),
                    _ => return None,
                }
            }
            Expression::Binary(both) => match (both.op(), self.expression(both.lhs())?, self.expression(both.rhs())?) {
                (BinaryOp::Logical(operator), left, right) => node(move |slots, context| {
                    let left = left(slots, context)?;
                    let decides = match operator {
                        LogicalOp::And => !left.to_boolean(),
                        LogicalOp::Or => left.to_boolean(),
                        LogicalOp::Coalesce => !left.is_null_or_undefined(),
                    };
                    if decides { Some(left) } else { right(slots, context) }
                }),
                (other, left, right) => binary(operator(other)?, left, right),
            },
            Expression::Conditional(both) => choice(
                self.expression(both.condition())?,
                self.expression(both.if_true())?,
                self.expression(both.if_false())?,
            ),
            Expression::PropertyAccess(access) => {
                let (target, property) = self.access(access)?;
                node(move |slots, context| property.of(&target(slots, context)?, context))
            }
            Expression::Call(call) => match call.function() {
                Expression::PropertyAccess(access) => {
                    let ((target, property), arguments) = (self.access(access)?, self.arguments(call.args())?);
                    node(move |slots, context| {
                        let this = target(slots, context)?;
                        let method = property.of(&this, context)?.as_object()?;
                        method.call(&this, &values(&arguments, slots, context)?, context).ok()
                    })
                }
                Expression::Identifier(name) => {
                    let (function, arguments) = (self.read(name)?, self.arguments(call.args())?);
                    node(move |slots, context| {
                        let function = function(slots, context)?.as_object()?;
                        function.call(&JsValue::undefined(), &values(&arguments, slots, context)?, context).ok()
                    })
                }
                _ => return None,
            },
            Expression::New(new) => {
                let (class, arguments) = (self.expression(new.constructor())?, self.arguments(new.arguments())?);
                node(move |slots, context| {
                    let class = class(slots, context)?.as_constructor()?;
                    Some(class.construct(&values(&arguments, slots, context)?, None, context).ok()?.into())
                })
            }
            _ => return None,
        })
    }

    fn arguments(&mut self, arguments: &[Expression]) -> Option<Vec<Node>> {
        arguments.iter().map(|argument| self.expression(argument)).collect()
    }

    fn access(&mut self, access: &PropertyAccess) -> Option<(Node, Property)> {
        let PropertyAccess::Simple(access) = access else { return None };
        let PropertyAccessField::Const(name) = access.field() else { return None };
        let name = self.scripts.name(name.sym());
        let key = PropertyKey::from(JsString::from(name.as_str()));
        let strings = self.context.intrinsics().constructors().string().prototype();
        let of_strings = if name == "length" { None } else { Some(strings.get(key.clone(), self.context).ok()?) };
        Some((self.expression(access.target())?, Property { key, of_strings }))
    }
}

struct Property {
    key: PropertyKey,
    /// What every string inherits by this name; `None` for its length. A script without state changes no prototype.
    of_strings: Option<JsValue>,
}

impl Property {
    fn of(&self, value: &JsValue, context: &mut Context) -> Option<JsValue> {
        match &self.of_strings {
            Some(inherited) if value.is_string() => Some(inherited.clone()),
            None if let Some(text) = value.as_string() => Some(text.len().into()),
            _ => value.to_object(context).ok()?.get(self.key.clone(), context).ok(),
        }
    }
}

fn operator(operator: BinaryOp) -> Option<Operator> {
    use BinaryOp::{Arithmetic, Relational};
    Some(match operator {
        Arithmetic(ArithmeticOp::Add) => JsValue::add,
        Arithmetic(ArithmeticOp::Sub) => JsValue::sub,
        Arithmetic(ArithmeticOp::Mul) => JsValue::mul,
        Arithmetic(ArithmeticOp::Div) => JsValue::div,
        Arithmetic(ArithmeticOp::Mod) => JsValue::rem,
        Relational(RelationalOp::Equal) => |a, b, context| a.equals(b, context).map(Into::into),
        Relational(RelationalOp::NotEqual) => |a, b, context| a.not_equals(b, context).map(Into::into),
        Relational(RelationalOp::StrictEqual) => |a, b, _| Ok(a.strict_equals(b).into()),
        Relational(RelationalOp::StrictNotEqual) => |a, b, _| Ok((!a.strict_equals(b)).into()),
        Relational(RelationalOp::GreaterThan) => |a, b, context| a.gt(b, context).map(Into::into),
        Relational(RelationalOp::GreaterThanOrEqual) => |a, b, context| a.ge(b, context).map(Into::into),
        Relational(RelationalOp::LessThan) => |a, b, context| a.lt(b, context).map(Into::into),
        Relational(RelationalOp::LessThanOrEqual) => |a, b, context| a.le(b, context).map(Into::into),
        _ => return None,
    })
}

fn constant(value: JsValue) -> Node {
    node(move |_, _| Some(value.clone()))
}

fn binary(operator: Operator, left: Node, right: Node) -> Node {
    node(move |slots, context| operator(&left(slots, context)?, &right(slots, context)?, context).ok())
}

fn choice(condition: Node, yes: Node, no: Node) -> Node {
    node(move |slots, context| if condition(slots, context)?.to_boolean() { &yes } else { &no }(slots, context))
}

fn in_turn(nodes: Vec<Node>) -> Node {
    node(move |slots, context| nodes.iter().try_fold(JsValue::undefined(), |_, node| node(slots, context)))
}

fn values(nodes: &[Node], slots: &mut [JsValue], context: &mut Context) -> Option<Vec<JsValue>> {
    let mut values = Vec::with_capacity(nodes.len());
    for node in nodes {
        values.push(node(slots, context)?);
    }
    Some(values)
}

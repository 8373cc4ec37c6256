//! Parsing Spark's SQL, with a bound on depth so that no later pass can overflow the stack.

use datafusion::sql::sqlparser::ast::{BinaryOperator, Expr, Statement};
use datafusion::sql::sqlparser::dialect::{Dialect, Precedence};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};
use samovar_model::{Problem, Problems, Result};

use super::tokens;
use crate::codes;

const MAX_NESTING: usize = 100;

/// Chains such as `a + b + c` nest without parentheses, so their length is bounded too.
const MAX_CHAIN: usize = 1000;

/// Names may be Chinese, backticks quote a name, and both `'` and `"` quote text.
#[derive(Debug)]
struct Spark;

macro_rules! enable {
    ($($feature:ident),*) => { $(fn $feature(&self) -> bool { true })* };
}

impl Dialect for Spark {
    enable!(
        supports_string_literal_backslash_escape,
        ignores_wildcard_escapes,
        supports_filter_during_aggregation,
        supports_group_by_expr,
        supports_group_by_with_modifier,
        supports_string_literal_concatenation,
        supports_select_wildcard_except,
        supports_window_function_null_treatment_arg,
        supports_values_as_table_factor,
        supports_bang_not_operator
    );

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        character == '`'
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || character == '_'
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_'
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        (parser.peek_token_ref().token == Token::StringConcat).then(|| Ok(self.prec_value(Precedence::PlusMinus)))
    }

    fn parse_infix(&self, parser: &mut Parser, left: &Expr, _: u8) -> Option<Result<Expr, ParserError>> {
        parser.parse_keyword(Keyword::DIV).then(|| {
            let right = parser.parse_subexpr(self.prec_value(Precedence::MulDivModOp))?;
            Ok(Expr::BinaryOp {
                left: Box::new(left.clone()),
                op: BinaryOperator::MyIntegerDivide,
                right: Box::new(right),
            })
        })
    }
}

fn bad_syntax(error: impl Into<ParserError>) -> Problems {
    match error.into() {
        ParserError::RecursionLimitExceeded => Problem::new(codes::FORMULA_TOO_DEEP).arg("limit", MAX_NESTING),
        ParserError::ParserError(cause) | ParserError::TokenizerError(cause) => {
            Problem::because(codes::BAD_SYNTAX, cause)
        }
    }
    .into()
}

/// Parses the whole of `text` with `rule`.
pub fn parse<T>(text: &str, rule: impl FnOnce(&mut Parser) -> Result<T, ParserError>) -> Result<T> {
    let written = Tokenizer::new(&Spark, text).with_unescape(false).tokenize_with_location().map_err(bad_syntax)?;
    let tokens = tokens::as_spark_reads(written);
    // For each open parenthesis, the operators since its last comma.
    let mut chains = vec![0];
    for token in &tokens {
        let last = chains.len() - 1;
        match &token.token {
            Token::LParen => chains.push(chains[last]),
            Token::RParen if last > 0 => chains.truncate(last),
            Token::Comma => chains[last] = last.checked_sub(1).map_or(0, |outer| chains[outer]),
            Token::Word(word) if [Keyword::WHEN, Keyword::THEN].contains(&word.keyword) => {
                chains[last] = chains[last].min(MAX_CHAIN / 2)
            }
            Token::Word(word) if word.keyword == Keyword::NoKeyword => {}
            Token::Whitespace(_) | Token::Number(..) | Token::SingleQuotedString(_) | Token::Period => {}
            _ if chains[last] >= MAX_CHAIN => {
                return Err(Problem::new(codes::FORMULA_TOO_DEEP).arg("limit", MAX_CHAIN).into());
            }
            _ => chains[last] += 1,
        }
    }
    let mut parser = Parser::new(&Spark).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(tokens);
    let parsed = rule(&mut parser).map_err(bad_syntax)?;
    match parser.peek_token() {
        end if end.token == Token::EOF => Ok(parsed),
        found => parser.expected("an operator or the end", found).map_err(bad_syntax),
    }
}

pub fn expression(text: &str) -> Result<Expr> {
    parse(text, |parser| parser.parse_expr())
}

pub fn query(text: &str) -> Result<Statement> {
    let mut statements = parse(text, |parser| parser.parse_statements())?;
    match statements.pop() {
        Some(query @ Statement::Query(_)) if statements.is_empty() => Ok(query),
        _ => Err(Problem::new(codes::NOT_A_QUERY).into()),
    }
}

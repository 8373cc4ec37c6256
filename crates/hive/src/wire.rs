//! Thrift messages as trees. An object that is read and sent back so keeps the fields that we do not know.

use std::collections::BTreeMap;
use std::io::{self, Read};

use thrift::protocol::{
    TBinaryInputProtocol, TBinaryOutputProtocol, TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier,
    TMessageIdentifier, TMessageType, TOutputProtocol, TType,
};

const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    /// With the type that says its width.
    Number(TType, i64),
    Double(f64),
    Bytes(Vec<u8>),
    Struct(Struct),
    /// A list or a set, and the type of its items.
    List(TType, TType, Vec<Value>),
    Map(TType, TType, Vec<(Value, Value)>),
}

/// Fields by their ids.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Struct(BTreeMap<i16, Value>);

pub type Properties = BTreeMap<String, String>;

/// What has a Thrift type, which an empty list of it must know too.
pub trait Typed: Into<Value> {
    const TYPE: TType;
}

macro_rules! typed {
    ($($rust:ty as $kind:ident: $make:expr;)*) => {$(
        impl From<$rust> for Value {
            fn from(value: $rust) -> Self {
                $make(value)
            }
        }

        impl Typed for $rust {
            const TYPE: TType = TType::$kind;
        }
    )*};
}

typed! {
    bool as Bool: Value::Bool;
    i16 as I16: |number: i16| Value::Number(TType::I16, number.into());
    i32 as I32: |number: i32| Value::Number(TType::I32, number.into());
    i64 as I64: |number| Value::Number(TType::I64, number);
    &str as String: |text: &str| Value::Bytes(text.into());
    String as String: |text: String| Value::Bytes(text.into());
    Struct as Struct: Value::Struct;
    Properties as Map: |all: Properties| {
        Value::Map(TType::String, TType::String, all.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    };
}

impl<T: Typed> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(TType::List, T::TYPE, items.into_iter().map(Into::into).collect())
    }
}

impl Value {
    fn kind(&self) -> TType {
        match self {
            Self::Bool(_) => TType::Bool,
            Self::Number(kind, _) | Self::List(kind, ..) => *kind,
            Self::Double(_) => TType::Double,
            Self::Bytes(_) => TType::String,
            Self::Struct(_) => TType::Struct,
            Self::Map(..) => TType::Map,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub fn fields(&self) -> &Struct {
        static NONE: Struct = Struct(BTreeMap::new());
        if let Self::Struct(fields) = self { fields } else { &NONE }
    }

    fn read(input: &mut impl TInputProtocol, kind: TType, depth: usize) -> thrift::Result<Self> {
        let inner = |input: &mut _, kind| Self::read(input, kind, depth + 1);
        Ok(match kind {
            _ if depth > MAX_DEPTH => return Err("the reply is nested too deeply".into()),
            TType::Bool => Self::Bool(input.read_bool()?),
            TType::I08 => Self::Number(kind, input.read_i8()?.into()),
            TType::I16 => Self::Number(kind, input.read_i16()?.into()),
            TType::I32 => Self::Number(kind, input.read_i32()?.into()),
            TType::I64 => Self::Number(kind, input.read_i64()?),
            TType::Double => Self::Double(input.read_double()?),
            TType::String => Self::Bytes(input.read_bytes()?),
            TType::Struct => {
                let mut fields = BTreeMap::new();
                while let TFieldIdentifier { field_type, id: Some(id), .. } = input.read_field_begin()?
                    && field_type != TType::Stop
                {
                    fields.insert(id, inner(input, field_type)?);
                }
                Self::Struct(Struct(fields))
            }
            TType::List | TType::Set => {
                let TListIdentifier { element_type, size } = input.read_list_begin()?;
                Self::List(kind, element_type, (0..size).map(|_| inner(input, element_type)).collect::<Result<_, _>>()?)
            }
            TType::Map => {
                let head = input.read_map_begin()?;
                let [key, value] = [head.key_type, head.value_type].map(|kind| kind.unwrap_or(TType::String));
                let pairs = (0..head.size).map(|_| Ok((inner(input, key)?, inner(input, value)?)));
                Self::Map(key, value, pairs.collect::<thrift::Result<_>>()?)
            }
            _ => return Err("the reply is not Thrift".into()),
        })
    }

    fn write(&self, output: &mut impl TOutputProtocol) -> thrift::Result<()> {
        match self {
            Self::Bool(value) => output.write_bool(*value),
            Self::Number(TType::I08, number) => output.write_i8(*number as i8),
            Self::Number(TType::I16, number) => output.write_i16(*number as i16),
            Self::Number(TType::I32, number) => output.write_i32(*number as i32),
            Self::Number(_, number) => output.write_i64(*number),
            Self::Double(number) => output.write_double(*number),
            Self::Bytes(bytes) => output.write_bytes(bytes),
            Self::Struct(Struct(fields)) => {
                for (id, value) in fields {
                    output.write_field_begin(&TFieldIdentifier::new("", value.kind(), *id))?;
                    value.write(output)?;
                }
                output.write_field_stop()
            }
            Self::List(_, kind, items) => {
                output.write_list_begin(&TListIdentifier::new(*kind, items.len() as i32))?;
                items.iter().try_for_each(|item| item.write(output))
            }
            Self::Map(key, value, pairs) => {
                output.write_map_begin(&TMapIdentifier::new(*key, *value, pairs.len() as i32))?;
                pairs.iter().try_for_each(|(key, value)| key.write(output).and_then(|()| value.write(output)))
            }
        }
    }
}

/// A field that is missing reads as empty.
impl Struct {
    pub fn with(mut self, id: i16, value: impl Into<Value>) -> Self {
        self.0.insert(id, value.into());
        self
    }

    /// With only the field 1, as the arguments of most calls are.
    pub fn of(first: impl Into<Value>) -> Self {
        Self::default().with(1, first)
    }

    pub fn get(&self, id: i16) -> Option<&Value> {
        self.0.get(&id)
    }

    /// The field that a union has, or the exception that a reply has.
    pub fn first(&self) -> Option<(i16, &Value)> {
        self.0.first_key_value().map(|(id, value)| (*id, value))
    }

    pub fn at(&self, id: i16) -> &Self {
        self.get(id).unwrap_or(&Value::Bool(false)).fields()
    }

    pub fn text(&self, id: i16) -> String {
        self.get(id).map(Value::text).unwrap_or_default()
    }

    pub fn number(&self, id: i16) -> i64 {
        match self.get(id) {
            Some(Value::Number(_, number)) => *number,
            Some(Value::Bool(value)) => (*value).into(),
            _ => 0,
        }
    }

    pub fn list(&self, id: i16) -> &[Value] {
        if let Some(Value::List(.., items)) = self.get(id) { items } else { &[] }
    }

    pub fn pairs(&self, id: i16) -> &[(Value, Value)] {
        if let Some(Value::Map(.., pairs)) = self.get(id) { pairs } else { &[] }
    }

    pub fn properties(&self, id: i16) -> Properties {
        self.pairs(id).iter().map(|(key, value)| (key.text(), value.text())).collect()
    }
}

fn failure(error: thrift::Error) -> io::Error {
    io::Error::other(match error {
        thrift::Error::Transport(error) => error.message,
        thrift::Error::Protocol(error) => error.message,
        thrift::Error::Application(error) => error.message,
        thrift::Error::User(error) => error.to_string(),
    })
}

pub fn request(method: &str, arguments: Struct) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut output = TBinaryOutputProtocol::new(&mut bytes, true);
    output.write_message_begin(&TMessageIdentifier::new(method, TMessageType::Call, 0)).map_err(failure)?;
    Value::Struct(arguments).write(&mut output).map_err(failure).map(|()| bytes)
}

/// The result is the field 0, and the others are the call's exceptions. The inner error is one that the call does not
/// declare: `1:message 2:kind`.
pub fn reply(from: impl Read) -> io::Result<Result<Struct, Struct>> {
    let mut input = TBinaryInputProtocol::new(from, true);
    let is_exception = input.read_message_begin().map_err(failure)?.message_type == TMessageType::Exception;
    let Value::Struct(fields) = Value::read(&mut input, TType::Struct, 0).map_err(failure)? else {
        return Ok(Ok(Struct::default()));
    };
    Ok(if is_exception { Err(fields) } else { Ok(fields) })
}

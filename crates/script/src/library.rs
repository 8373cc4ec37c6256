//! Kettle's functions. Those that need masks or the run are here, and the rest are in `kettle.js`.

use std::collections::HashSet;

use boa_engine::object::ObjectInitializer;
use boa_engine::{
    Context, JsArgs, JsError, JsNativeError, JsResult, JsString, JsValue, NativeFunction, Source, js_string,
};
use chrono_tz::Tz;
use samovar_model::controls::Level;
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_model::{Language, Problems, handover, names};
use samovar_step::convert::number_mask::NumberMask;
use samovar_step::convert::times::{self, SECOND};

use crate::interpreter::Host;

/// The variable by which Kettle's scripts skip a row.
pub const STATUS: &str = "trans_Status";

const NAMES: &str = "getVariable writeToLog str2date date2str num2str str2num dateAdd dateDiff truncDate year month quarter week \
    getDayNumber isWorkingDay getNextWorkingDay isRegExp str2RegExp \
    substr trim ltrim rtrim lpad rpad upper lower initCap replace indexOf fillString getDigitsOnly \
    removeDigits removeCRLF isNum isDate isEmpty decode abs ceil floor trunc skipRow putRow createRowCopy getInputRowMeta \
    getOutputRowMeta CONTINUE_TRANSFORMATION SKIP_TRANSFORMATION ABORT_TRANSFORMATION ERROR_TRANSFORMATION";

/// Those that carry nothing from row to row.
pub fn harmless() -> impl Iterator<Item = &'static str> {
    NAMES.split_whitespace()
}

/// As in `RegExp.$1`, which outlives a row.
pub fn is_group(name: &str) -> bool {
    matches!(name.as_bytes(), [b'$', b'1'..=b'9'])
}

pub fn failure(text: impl std::fmt::Display) -> JsError {
    JsNativeError::error().with_message(text.to_string()).into()
}

fn problem(problems: Problems) -> JsError {
    failure(problems.into_first().reason(Language::En))
}

pub fn text(value: &JsValue, context: &mut Context) -> JsResult<String> {
    value.to_string(context)?.to_std_string().map_err(|_| failure("this text holds half of a character"))
}

pub fn host(context: &Context) -> JsResult<&Host> {
    context.get_data().ok_or_else(|| failure("no host"))
}

type Native = fn(&JsValue, &[JsValue], &mut Context) -> JsResult<JsValue>;

const NATIVES: [(&str, Native); 7] = [
    ("get", |_, arguments, context| {
        let (name, host) = (text(arguments.get_or_undefined(0), context)?, host(context)?);
        let set = host.handover.lock();
        let found = set.variables.iter().chain(host.variables.iter()).find(|(known, _)| names::same(known, &name));
        Ok(found.map_or(JsValue::null(), |(_, value)| JsString::from(value.as_str()).into()))
    }),
    ("set", |_, arguments, context| {
        let [name, value] = texts(arguments, context)?;
        handover::set(&mut host(context)?.handover.lock().variables, &name, value);
        Ok(JsValue::undefined())
    }),
    ("say", |_, arguments, context| {
        let [level, message] = texts(arguments, context)?;
        (host(context)?.say)(
            match &*level {
                "e" => Level::Error,
                "d" | "l" | "r" => Level::Debug,
                _ => Level::Info,
            },
            &message,
        );
        Ok(JsValue::undefined())
    }),
    ("readDate", |_, arguments, context| {
        let [written, mask] = texts(arguments, context)?;
        let moment = DateMask::new(&mask).map_err(problem)?.parse(written.trim());
        let moment = moment.ok_or_else(|| failure(format!("{written:?} is not a date in the form {mask}")))?;
        let offset = moment.offset.unwrap_or(offset_at(moment.local, zone(arguments.get_or_undefined(2), context)?));
        Ok(((moment.local.and_utc().timestamp_millis() - i64::from(offset) * 1000) as f64).into())
    }),
    ("writeDate", |_, arguments, context| {
        let ([millis, mask], mut written) = (texts(arguments, context)?, String::new());
        let utc = millis.parse::<i64>().ok().and_then(|millis| millis.checked_mul(1000));
        let zone = zone(arguments.get_or_undefined(2), context)?;
        let (utc, local) = utc
            .and_then(|utc| Some((utc, times::to_local(utc, zone)?)))
            .ok_or_else(|| failure("this is not a valid date"))?;
        let time = times::civil(local).ok_or_else(|| failure("this is not a valid date"))?;
        DateMask::new(&mask).map_err(problem)?.write(time, || ((local - utc) / SECOND) as i32, &mut written);
        Ok(JsString::from(written).into())
    }),
    ("readNumber", |_, arguments, context| {
        let [written, mask] = texts(arguments, context)?;
        let plain = NumberMask::new(&mask).map_err(problem)?.plain(written.trim());
        plain
            .map(|plain| JsString::from(plain).into())
            .ok_or_else(|| failure(format!("{written:?} is not a number in the form {mask}")))
    }),
    ("writeNumber", |_, arguments, context| {
        let [number, mask] = texts(arguments, context)?;
        let plain = number
            .parse::<f64>()
            .ok()
            .filter(|_| number.contains('e'))
            .map_or(number.clone(), |value| value.to_string());
        let written = as_java_writes(&plain, &NumberMask::new(&mask).map_err(problem)?);
        Ok(JsString::from(written.ok_or_else(|| failure(format!("{number} is not a number")))?).into())
    }),
];

/// A mask rounds a half up. Java goes by the double's exact value, and where that is a half, to the even digit.
fn as_java_writes(plain: &str, mask: &NumberMask) -> Option<String> {
    let write = |plain: &str| {
        let mut written = String::new();
        mask.write(plain, &mut written).ok().map(|()| written)
    };
    let up = write(plain)?;
    let double = plain.parse::<f64>().ok().filter(|double| plain.contains('.') && double.to_string() == plain);
    let Some((double, head)) = double.zip(plain.strip_suffix('5')) else { return Some(up) };
    let down = write(&format!("{head}4{}", "9".repeat(40)))?;
    let is_even = down.bytes().rfind(u8::is_ascii_digit).is_none_or(|digit| digit % 2 == 0);
    let side = format!("{double:.100}").trim_end_matches('0').cmp(plain);
    Some(if side.is_lt() || (side.is_eq() && is_even) { down } else { up })
}

/// The zone that is named, or else the project's.
fn zone(name: &JsValue, context: &mut Context) -> JsResult<Tz> {
    if name.is_null_or_undefined() {
        return Ok(host(context)?.zone);
    }
    let name = text(name, context)?;
    // The tz database has Java's GMT+8 as Etc/GMT-8.
    let hours = name.strip_prefix("GMT").and_then(|offset| offset.trim_end_matches(":00").parse::<i8>().ok());
    let known = hours.map_or(name.clone(), |hours| format!("Etc/GMT{:+}", -i16::from(hours)));
    known.parse().map_err(|_| failure(format!("{name} is not a time zone, such as Asia/Shanghai")))
}

fn texts(arguments: &[JsValue], context: &mut Context) -> JsResult<[String; 2]> {
    Ok([text(arguments.get_or_undefined(0), context)?, text(arguments.get_or_undefined(1), context)?])
}

/// Calls the function that the script `source` ends in.
pub fn call(source: &str, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let function = context.eval(Source::from_bytes(source))?.as_callable().ok_or_else(|| failure("no function"))?;
    function.call(&JsValue::undefined(), arguments, context)
}

pub fn install(context: &mut Context, wanted: &HashSet<String>) -> JsResult<()> {
    if wanted.iter().any(|name| is_group(name)) {
        call(include_str!("groups.js"), &[], context)?;
    }
    let extras = ["setVariable", "parent_job", "equals", "equalsIgnoreCase", "contains", "eval"];
    if !harmless().chain(extras).any(|name| wanted.contains(name)) {
        return Ok(());
    }
    let mut natives = ObjectInitializer::new(context);
    for (name, native) in NATIVES {
        natives.function(NativeFunction::from_fn_ptr(native), js_string!(name), 2);
    }
    let natives = natives.build().into();
    let all = call(include_str!("kettle.js"), &[natives], context)?.to_object(context)?;
    for key in all.own_property_keys(context)? {
        if wanted.contains("eval") || wanted.contains(&key.to_string()) {
            let value = all.get(key.clone(), context)?;
            context.global_object().set(key, value, true, context)?;
        }
    }
    Ok(())
}

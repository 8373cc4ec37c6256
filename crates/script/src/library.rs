//! Kettle's functions. Those that need masks or the run are here, and the rest are in `kettle.js`.

use std::collections::HashSet;

use boa_engine::object::ObjectInitializer;
use boa_engine::{
    Context, JsArgs, JsError, JsNativeError, JsResult, JsString, JsValue, NativeFunction, Source, js_string,
};
use chrono::Utc;
use chrono_tz::Tz;
use samovar_model::controls::Level;
use samovar_model::date_mask::{DateMask, offset_at};
use samovar_model::{Language, Problems, handover, names};
use samovar_step::convert::decimal_format::DecimalFormat;
use samovar_step::convert::digits::Digits;
use samovar_step::convert::legacy_mask::{LegacyMask, Reading};
use samovar_step::convert::times::{self, SECOND};

use crate::interpreter::Host;

/// The variable by which Kettle's scripts skip a row.
pub const STATUS: &str = "trans_Status";

const NAMES: &str = "getVariable writeToLog str2date date2str num2str str2num dateAdd dateDiff truncDate year month quarter week \
    getEnvironmentVar Alert println print escapeXml unEscapeXml protectXMLCDATA escapeSQL getOcuranceString LuhnCheck \
    getDayNumber isWorkingDay getNextWorkingDay isRegExp str2RegExp \
    substr trim ltrim rtrim lpad rpad upper lower initCap replace indexOf fillString getDigitsOnly \
    removeDigits removeCRLF isNum isDate isEmpty decode abs ceil floor trunc skipRow putRow createRowCopy getInputRowMeta \
    getOutputRowMeta CONTINUE_TRANSFORMATION SKIP_TRANSFORMATION ABORT_TRANSFORMATION ERROR_TRANSFORMATION";

/// Those that carry nothing from row to row.
pub fn harmless() -> impl Iterator<Item = &'static str> {
    NAMES.split_whitespace()
}

pub fn logs(name: &str) -> bool {
    ["writeToLog", "Alert", "println", "print"].contains(&name)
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
        let ([written, mask], zone) = (texts(arguments, context)?, zone(arguments.get_or_undefined(2), context)?);
        let moment = match LegacyMask::new(&mask) {
            Ok(mask) => mask.parse(written.trim(), Reading { today: Utc::now().date_naive(), zone, is_lenient: false }),
            Err(_) => DateMask::new(&mask).map_err(problem)?.parse(written.trim()),
        };
        let moment = moment.ok_or_else(|| failure(format!("{written:?} is not a date in the form {mask}")))?;
        let offset = moment.offset.unwrap_or(offset_at(moment.local, zone));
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
        match LegacyMask::new(&mask) {
            Ok(mask) if !mask.has("ZX", 1) => mask.write(time, zone, &mut written),
            _ => DateMask::new(&mask).map_err(problem)?.write(time, || ((local - utc) / SECOND) as i32, &mut written),
        }
        Ok(JsString::from(written).into())
    }),
    ("readNumber", |_, arguments, context| {
        let ([written, mask], mut plain) = (texts(arguments, context)?, String::new());
        match number_format(&mask, arguments, context)?.plain(&written, &mut Digits::default(), &mut plain) {
            true => Ok(JsString::from(plain).into()),
            false => Err(failure(format!("{written:?} is not a number in the form {mask}"))),
        }
    }),
    ("writeNumber", |_, arguments, context| {
        let ([number, mask], mut written) = (texts(arguments, context)?, String::new());
        let is_double = number.parse::<f64>().is_ok_and(|double| double.to_string() == number || number.contains('e'));
        match number_format(&mask, arguments, context)?.write(&number, is_double, &mut Digits::default(), &mut written)
        {
            true => Ok(JsString::from(written).into()),
            false => Err(failure(format!("{number} is not a number"))),
        }
    }),
];

/// The third argument gives the marks. Without it a mask may show them, as a field's does: `#.##0,00`, or `# ##0`.
fn number_format(mask: &str, arguments: &[JsValue], context: &mut Context) -> JsResult<DecimalFormat> {
    let format = match arguments.get(2) {
        Some(marks) => DecimalFormat::new(mask, &text(marks, context)?),
        None if mask.split_once('.').is_some_and(|(_, rest)| rest.contains(',') && !rest.contains(';')) => {
            DecimalFormat::new(&Vec::from_iter(mask.split(',').map(|part| part.replace('.', ","))).join("."), ",.")
        }
        None if mask.contains("# #") => DecimalFormat::new(&mask.replace("# #", "#,#"), ". "),
        None => DecimalFormat::new(mask, ""),
    };
    format.map_err(problem)
}

/// The zone that is named, or else the project's.
fn zone(name: &JsValue, context: &mut Context) -> JsResult<Tz> {
    if name.is_null_or_undefined() {
        Ok(host(context)?.zone)
    } else {
        times::zone(&text(name, context)?).map_err(problem)
    }
}

fn texts(arguments: &[JsValue], context: &mut Context) -> JsResult<[String; 2]> {
    Ok([text(arguments.get_or_undefined(0), context)?, text(arguments.get_or_undefined(1), context)?])
}

/// Calls the function that the script `source` ends in.
pub fn call(source: &str, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let function = context.eval(Source::from_bytes(source))?.as_callable().ok_or_else(|| failure("no function"))?;
    function.call(&JsValue::undefined(), arguments, context)
}

/// The native ones, and Kettle's.
fn functions(context: &mut Context) -> JsResult<[JsValue; 2]> {
    let mut natives = ObjectInitializer::new(context);
    for (name, native) in NATIVES {
        natives.function(NativeFunction::from_fn_ptr(native), js_string!(name), 2);
    }
    let natives = JsValue::from(natives.build());
    Ok([natives.clone(), call(include_str!("kettle.js"), &[natives], context)?])
}

/// The function that makes a row's values objects.
pub fn objects(context: &mut Context) -> JsResult<JsValue> {
    call(include_str!("objects.js"), &functions(context)?, context)
}

pub fn install(context: &mut Context, wanted: &HashSet<String>) -> JsResult<()> {
    if wanted.iter().any(|name| is_group(name)) {
        call(include_str!("groups.js"), &[], context)?;
    }
    let extras = ["setVariable", "parent_job", "equals", "equalsIgnoreCase", "contains", "eval"];
    if !harmless().chain(extras).any(|name| wanted.contains(name)) {
        return Ok(());
    }
    let [_, all] = functions(context)?;
    let all = all.to_object(context)?;
    for key in all.own_property_keys(context)? {
        if wanted.contains("eval") || wanted.contains(&key.to_string()) {
            let value = all.get(key.clone(), context)?;
            context.global_object().set(key, value, true, context)?;
        }
    }
    Ok(())
}

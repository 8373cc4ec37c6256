//! The functions that formulas may call. Only these: many of DataFusion's share a name with one of Spark's
//! and mean something else.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use datafusion::execution::SessionStateDefaults;
use datafusion::logical_expr::{AggregateUDF, ScalarUDF, WindowUDF};

use super::totals::Total;

/// A heading of the reference, and its functions as `(usage, meaning)`.
///
/// A usage lists each argument's type, which the argument is cast to; `any` leaves it alone and `...` repeats the last.
/// A meaning is SQL with `$1` for an argument, or a function to pass the arguments to. There `spark_` marks
/// datafusion-spark's functions, `our_` the kernels of this crate, and `any_` those that `lower` chooses by type.
pub type Section = (&'static str, &'static [(&'static str, &'static str)]);

#[rustfmt::skip]
pub const SECTIONS: &[Section] = &[
    ("Conditions", &[
        ("if(boolean, any, any)", "case when $1 then $2 else $3 end"),
        ("coalesce(any, ...)", "any_coalesce"),
        ("nvl|ifnull(any, any)", "any_coalesce"),
        ("nvl2(any, any, any)", "case when $1 is not null then $2 else $3 end"),
        ("nullif(any, any)", "case when $1 = $2 then null else $1 end"),
        ("isnull(any)", "$1 is null"),
        ("isnotnull(any)", "$1 is not null"),
        ("isnan(double)", "coalesce(isnan($1), false)"),
        ("nanvl(double, double)", "case when isnan($1) then $2 else $1 end"),
        ("greatest(any, any, ...)", "any_greatest"),
        ("least(any, any, ...)", "any_least"),
    ]),
    ("Casts", &[
        ("string(string)", "$1"),
        ("boolean(boolean)", "$1"),
        ("int(int)", "$1"),
        ("bigint(bigint)", "$1"),
        ("float(float)", "$1"),
        ("double(double)", "$1"),
        ("timestamp(timestamp)", "$1"),
    ]),
    ("By type", &[
        ("if_text(any, any, any)", "any_if_text"),
        ("if_number(any, any, any)", "any_if_number"),
        ("if_integer(any, any, any)", "any_if_integer"),
        ("if_time(any, any, any)", "any_if_time"),
        ("if_boolean(any, any, any)", "any_if_boolean"),
        ("cast_like(any, any)", "any_cast_like"),
        ("empty_to_null(any)", "our_empty_to_null"),
        ("to_text(any, string, string, string, string)",
            "any_if_integer($1, cast($1 as string), any_if_number($1, our_format_decimal($1, $2), any_if_time($1, our_legacy_format($1, $3), \
            any_if_boolean($1, case cast($1 as boolean) when true then $4 when false then $5 end, cast($1 as string)))))"),
    ]),
    ("Text", &[
        ("lower|lcase(string)", "lower"),
        ("upper|ucase(string)", "upper"),
        ("initcap(string)", "our_initcap"),
        ("capitalize(string)", "our_capitalize"),
        ("length|char_length|character_length(any)", "any_length"),
        ("octet_length(string)", "octet_length"),
        ("concat(any, ...)", "any_concat"),
        ("concat_ws(string, any, ...)", "concat_ws"),
        ("substr|substring(string, int)", "spark_substring"),
        ("substr|substring(string, int, int)", "spark_substring"),
        ("substring_index(string, string, int)", "our_substring_index"),
        ("left(string, bigint)", "left($1, case when $2 < 0 then 0 else $2 end)"),
        ("right(string, bigint)", "right($1, case when $2 < 0 then 0 else $2 end)"),
        ("trim|btrim(string)", "btrim"),
        ("btrim(string, string)", "btrim"),
        ("ltrim(string)", "ltrim"),
        ("ltrim(string, string)", "ltrim($2, $1)"),
        ("rtrim(string)", "rtrim"),
        ("rtrim(string, string)", "rtrim($2, $1)"),
        ("lpad(string, bigint)", "lpad"),
        ("lpad(string, bigint, string)", "lpad"),
        ("rpad(string, bigint)", "rpad"),
        ("rpad(string, bigint, string)", "rpad"),
        ("replace(string, string)", "replace($1, $2, '')"),
        ("replace(string, string, string)", "case when $2 = '' and $3 is not null then $1 else replace($1, $2, $3) end"),
        ("translate(string, string, string)", "translate"),
        ("repeat(string, bigint)", "repeat"),
        ("reverse(any)", "any_reverse"),
        ("space(int)", "spark_space"),
        ("instr(string, string)", "strpos"),
        ("locate(string, string)", "strpos($2, $1)"),
        ("locate(string, string, int)", "our_locate"),
        ("find_in_set(string, string)", "our_find_in_set"),
        ("contains(string, string)", "contains"),
        ("startswith(string, string)", "starts_with"),
        ("endswith(string, string)", "ends_with"),
        ("split_part(string, string, bigint)", "split_part"),
        ("ascii(string)", "spark_ascii"),
        ("chr|char(bigint)", "spark_char"),
        ("format_string|printf(string, any, ...)", "our_format_string"),
        ("format_number(any, any)", "any_if_text($2, our_format_decimal($1, $2), our_format_number($1, cast($2 as int)))"),
        ("format_number(any, string, string)", "our_format_decimal"),
        ("format_number(any, string, string, string)", "our_format_decimal"),
        ("unformat_number(string, string)", "our_unformat_number"),
        ("unformat_number(string, string, string)", "our_unformat_number"),
        ("levenshtein(string, string)", "levenshtein"),
        ("soundex(string)", "spark_soundex"),
        ("regexp_like|rlike(string, string)", "our_rlike"),
        ("regexp_replace(string, string, string)", "our_regexp_replace"),
        ("regexp_extract(string, string)", "our_regexp_extract"),
        ("regexp_extract(string, string, int)", "our_regexp_extract"),
        ("regexp_extract_all(string, string)", "our_regexp_extract_all"),
        ("regexp_extract_all(string, string, int)", "our_regexp_extract_all"),
        ("get_json_object(string, string)", "our_get_json_object"),
        ("escape_xml(string)", "our_escape_xml"),
        ("url_encode(string)", "spark_url_encode"),
        ("url_decode(string)", "spark_url_decode"),
        ("parse_url(string, string)", "our_parse_url"),
        ("parse_url(string, string, string)", "our_parse_url"),
    ]),
    ("Numbers", &[
        ("abs(any)", "any_abs"),
        ("round(any)", "our_round"),
        ("round(any, any)", "our_round"),
        ("round_to(any, int, string)", "our_round_to($1, cast($2 as string), $3)"),
        ("floor(any)", "our_floor"),
        ("ceil|ceiling(any)", "our_ceil"),
        ("mod(any, any)", "$1 % $2"),
        ("pmod(any, any)", "case when $1 % $2 < 0 then ($1 % $2 + $2) % $2 else $1 % $2 end"),
        ("try_divide(any, any)", "case when cast($2 as double) <> 0 then $1 / $2 end"),
        ("sign|signum(double)", "our_sign"),
        ("pow|power(double, double)", "our_power"),
        ("sqrt(double)", "our_sqrt"),
        ("cbrt(double)", "cbrt"),
        ("exp(double)", "exp"),
        ("ln|log(double)", "case when $1 > 0 then ln($1) end"),
        ("log(double, double)", "our_log"),
        ("log10(double)", "case when $1 > 0 then log10($1) end"),
        ("log2(double)", "case when $1 > 0 then log2($1) end"),
        ("sin(double)", "sin"),
        ("cos(double)", "cos"),
        ("tan(double)", "tan"),
        ("asin(double)", "asin"),
        ("acos(double)", "acos"),
        ("atan(double)", "atan"),
        ("atan2(double, double)", "atan2($1 + 0, $2 + 0)"),
        ("degrees(double)", "degrees"),
        ("radians(double)", "radians"),
        ("pi()", "pi"),
        ("rand|random()", "random"),
    ]),
    ("Dates and times", &[
        ("now|current_timestamp()", "cast($now as instant)"),
        ("current_date()", "cast(cast($now as instant) as date)"),
        ("date_format(any, string)", "our_date_format"),
        ("to_date|date(date)", "$1"),
        ("to_date(any, string)", "cast(our_parse_timestamp($1, $2) as date)"),
        ("to_timestamp(timestamp)", "$1"),
        ("to_timestamp(any, string)", "our_parse_timestamp"),
        ("legacy_date_format(timestamp, string)", "our_legacy_format"),
        ("legacy_date_format(timestamp, string, string)", "our_legacy_format"),
        ("legacy_to_timestamp(string, string)", "our_legacy_parse($1, $2, $now)"),
        ("legacy_to_timestamp(string, string, string)", "our_legacy_parse($1, $2, $now, $3)"),
        ("legacy_to_timestamp(string, string, string, boolean)", "our_legacy_parse($1, $2, $now, $3, cast($4 as string))"),
        ("unix_timestamp()", "spark_unix_seconds(cast($now as instant))"),
        ("unix_timestamp|to_unix_timestamp(instant)", "spark_unix_micros($1) div 1000000 - case when spark_unix_micros($1) % 1000000 < 0 then 1 else 0 end"),
        ("unix_timestamp|to_unix_timestamp(any, string)", "spark_unix_seconds(our_parse_instant($1, $2))"),
        ("from_unixtime(bigint)", "our_date_format(our_from_millis($1 * 1000), 'yyyy-MM-dd HH:mm:ss')"),
        ("from_unixtime(bigint, string)", "our_date_format(our_from_millis($1 * 1000), $2)"),
        ("timestamp_seconds(bigint)", "our_from_millis($1 * 1000)"),
        ("timestamp_millis(bigint)", "our_from_millis"),
        ("unix_millis(instant)", "spark_unix_micros($1) div 1000 - case when spark_unix_micros($1) % 1000 < 0 then 1 else 0 end"),
        ("timestampadd(string, bigint, timestamp)", "our_timestampadd"),
        ("timestampdiff(string, timestamp, timestamp)", "our_timestampdiff"),
        ("make_date(int, int, int)", "make_date"),
        ("year(date)", "date_part('year', $1)"),
        ("quarter(date)", "date_part('quarter', $1)"),
        ("month(date)", "date_part('month', $1)"),
        ("day|dayofmonth(date)", "date_part('day', $1)"),
        ("dayofweek(date)", "date_part('dow', $1) + 1"),
        ("weekday(date)", "(date_part('dow', $1) + 6) % 7"),
        ("dayofyear(date)", "date_part('doy', $1)"),
        ("weekofyear(date)", "date_part('week', $1)"),
        ("hour(timestamp)", "date_part('hour', $1)"),
        ("minute(timestamp)", "date_part('minute', $1)"),
        ("second(timestamp)", "spark_second"),
        ("date_add|dateadd(date, int)", "$1 + $2"),
        ("date_sub(date, int)", "$1 - $2"),
        ("datediff|date_diff(date, date)", "$1 - $2"),
        ("add_months(date, int)", "spark_add_months"),
        ("months_between(timestamp, timestamp)", "our_months_between"),
        ("last_day(date)", "spark_last_day"),
        ("next_day(date, string)", "our_next_day"),
        ("trunc(date, string)", "our_trunc"),
        ("date_trunc(string, timestamp)", "our_date_trunc($2, $1)"),
    ]),
    ("Hashes and encodings", &[
        ("md5(string)", "md5"),
        ("sha1|sha(string)", "spark_sha1"),
        ("sha2(string, int)", "spark_sha2"),
        ("crc32(binary)", "spark_crc32"),
        ("adler32(binary)", "our_adler32"),
        ("bytes(binary)", "our_bytes"),
        ("hex(any)", "any_hex"),
        ("unhex(string)", "spark_unhex"),
        ("base64(binary)", "spark_base64"),
        ("unbase64(string)", r"spark_unbase64(cast(translate($1, '\r\n', '') as binary))"),
        ("uuid()", "uuid"),
    ]),
    ("Arrays", &[
        ("split(string, string)", "our_split"),
        ("split(string, string, int)", "our_split"),
        ("size(any)", "cast(cardinality($1) as int)"),
        ("array_contains(any, any)", "spark_array_contains"),
        ("array_join(any, string)", "array_to_string"),
        ("array_distinct(any)", "array_distinct"),
        ("element_at(any, bigint)", "array_element"),
        ("sort_array(any)", "array_sort"),
        ("sort_array(any, boolean)", "case when $2 then array_sort($1) else array_reverse(array_sort($1)) end"),
    ]),
    ("Aggregates", &[
        ("count(any)", "count"),
        ("count(any, any)", "count(case when $1 is not null and $2 is not null then struct($1, $2) end)"),
        ("count(any, any, any)", "count(case when $1 is not null and $2 is not null and $3 is not null then struct($1, $2, $3) end)"),
        ("count_if(boolean)", "count(case when $1 then 1 end)"),
        ("sum(any)", "sum"),
        ("avg|mean(any)", "avg"),
        ("min(any)", "min"),
        ("max(any)", "max"),
        ("min_by(any, any)", "first_value($1 order by $2) filter (where $2 is not null)"),
        ("max_by(any, any)", "last_value($1 order by $2) filter (where $2 is not null)"),
        ("first|first_value|any_value(any)", "first_value"),
        ("first|first_value|any_value(any, boolean)", "first_value"),
        ("last|last_value(any)", "last_value"),
        ("last|last_value(any, boolean)", "last_value"),
        ("median(double)", "median"),
        ("percentile(double, double)", "our_percentile(spark_collect_list($1), $2)"),
        ("std|stddev|stddev_samp(double)", "stddev"),
        ("stddev_pop(double)", "stddev_pop"),
        ("variance|var_samp(double)", "var"),
        ("var_pop(double)", "var_pop"),
        ("corr(double, double)", "corr"),
        ("covar_pop(double, double)", "covar_pop"),
        ("covar_samp(double, double)", "covar_samp"),
        ("bool_and|every(boolean)", "bool_and"),
        ("bool_or|some(boolean)", "bool_or"),
        ("collect_list(any)", "spark_collect_list"),
        ("collect_set(any)", "spark_collect_set"),
        ("string_agg|listagg(string, any)", "string_agg"),
        ("grouping(any)", "grouping"),
    ]),
    ("Windows", &[
        ("row_number()", "row_number"),
        ("rank()", "rank"),
        ("dense_rank()", "dense_rank"),
        ("percent_rank()", "percent_rank"),
        ("cume_dist()", "cume_dist"),
        ("ntile(any)", "ntile"),
        ("lag(any, ...)", "lag"),
        ("lead(any, ...)", "lead"),
        ("nth_value(any, any)", "nth_value"),
    ]),
];

/// One way to call one name.
pub struct Overload {
    pub name: &'static str,
    types: Vec<&'static str>,
    pub meaning: &'static str,
}

impl Overload {
    pub fn usage(&self) -> String {
        format!("{}({})", self.name, self.types.join(", "))
    }

    pub fn takes(&self, count: usize) -> bool {
        if self.types.last() == Some(&"...") { count + 1 >= self.types.len() } else { count == self.types.len() }
    }

    /// Whether this is an aggregate or a window function.
    pub fn is_of_rows(&self) -> bool {
        self.meaning
            .split('(')
            .any(|called| LIBRARY.aggregates.contains_key(called) || LIBRARY.windows.contains_key(called))
    }

    /// The type that the argument at `index` is cast to.
    pub fn cast(&self, index: usize) -> Option<&'static str> {
        self.types.iter().copied().take(index + 1).rfind(|name| *name != "...").filter(|name| *name != "any")
    }
}

pub fn overloads(section: &Section) -> impl Iterator<Item = Overload> {
    section.1.iter().flat_map(|(usage, meaning)| {
        let (names, types) = usage.trim_end_matches(')').split_once('(').unwrap_or_default();
        names.split('|').map(move |name| Overload { name, types: types.split_terminator(", ").collect(), meaning })
    })
}

pub static OVERLOADS: LazyLock<Vec<Overload>> = LazyLock::new(|| SECTIONS.iter().flat_map(overloads).collect());

/// The functions that meanings are written with.
pub struct Library {
    pub scalars: HashMap<String, Arc<ScalarUDF>>,
    pub aggregates: HashMap<String, Arc<AggregateUDF>>,
    pub windows: HashMap<String, Arc<WindowUDF>>,
}

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let scalars = SessionStateDefaults::default_scalar_functions();
    let scalars = scalars
        .iter()
        .flat_map(|udf| udf.aliases().iter().cloned().chain([udf.name().to_owned()]).map(|name| (name, udf.clone())));
    let spark_scalars =
        datafusion_spark::all_default_scalar_functions().into_iter().map(|udf| (format!("spark_{}", udf.name()), udf));
    let aggregates =
        SessionStateDefaults::default_aggregate_functions().into_iter().chain([false, true].map(Total::function));
    let spark_aggregates = datafusion_spark::all_default_aggregate_functions()
        .into_iter()
        .map(|udf| (format!("spark_{}", udf.name()), udf));
    Library {
        scalars: scalars.chain(spark_scalars).map(|(name, udf)| (name, super::padding::limited(udf))).collect(),
        aggregates: aggregates.map(|udf| (udf.name().to_owned(), udf)).chain(spark_aggregates).collect(),
        windows: SessionStateDefaults::default_window_functions()
            .into_iter()
            .map(|udf| (udf.name().to_owned(), udf))
            .collect(),
    }
});

//! Runs every case of `tests/cases/*.yaml` with large and one-row batches, on one partition and several, and with
//! forced spill. `tests/cases/README.md` has their format. `CASE=text` runs those whose name holds the text.

use samovar_engine::Options;
use samovar_model::pipeline::Pipeline;
use samovar_model::report::{Report, Status};
use samovar_model::yaml;
use serde_json::{Value, json};

use crate::harness::{Sandbox, every_option, repository};

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn expect(what: &str, found: impl PartialEq<Vec<String>> + std::fmt::Debug, wanted: Vec<String>) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("{what}: found {found:#?}, wanted {wanted:#?}")) }
}

fn lines(text: &Value) -> Vec<String> {
    text.as_str().unwrap().lines().map(str::to_owned).collect()
}

fn document(steps: &Value, case: &Value) -> Pipeline {
    let whole =
        json!({ "version": 1, "steps": steps, "parameters": case["parameters"], "error-limit": case["error-limit"] });
    Pipeline::from_value(whole).unwrap()
}

/// Each wanted problem is `CODE`, and then text that its message holds.
fn check_problems(report: &Report, wanted: &Value) -> Result<(), String> {
    let wanted: Vec<_> = wanted.as_array().into_iter().flatten().map(|text| text.as_str().unwrap()).collect();
    let matches = |wanted: &&str, problem: &samovar_model::Problem| {
        let (code, text) = wanted.split_once(' ').unwrap_or((wanted, ""));
        problem.code.id == code && problem.to_string().contains(text)
    };
    let all_wanted = wanted.iter().all(|wanted| report.problems.iter().any(|problem| matches(wanted, problem)));
    let no_other = report.problems.iter().all(|problem| wanted.iter().any(|wanted| matches(wanted, problem)));
    let found: Vec<_> = report.problems.iter().map(|problem| format!("{} {problem}", problem.code.id)).collect();
    if all_wanted && no_other { Ok(()) } else { Err(format!("found the problems {found:#?}, wanted {wanted:#?}")) }
}

fn run(case: &Value, options: Options) -> Result<(), String> {
    let mut sandbox = Sandbox::new();
    for (name, content) in entries(&case["files"]) {
        let hex =
            |text: &str| text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect::<Vec<_>>();
        sandbox.write(name, content["hex"].as_str().map_or_else(|| content.as_str().unwrap().into(), hex));
    }
    for steps in case["before"].as_array().into_iter().flatten() {
        let report = sandbox.run(&document(steps, &Value::Null), options);
        assert_eq!(report.status, Status::Done, "{:?}", report.problems);
    }
    sandbox.cx.given =
        entries(&case["given"]).map(|(name, value)| (name.clone(), value.as_str().unwrap().to_owned())).collect();
    let (pipeline, before) = (document(&case["steps"], case), sandbox.contents());

    let previews = |key: &str| {
        entries(&case[key])
            .map(|(port, text)| (port, sandbox.preview(&pipeline, port, options).lines(), lines(text)))
            .collect::<Vec<_>>()
    };
    previews("rows").into_iter().try_for_each(|(port, found, wanted)| expect(port, found, wanted))?;
    for (port, mut found, mut wanted) in previews("unordered") {
        found[1..].sort();
        wanted[1..].sort();
        expect(port, found, wanted)?;
    }
    assert_eq!(sandbox.contents(), before, "a preview has written");

    let report = sandbox.run(&pipeline, options);
    check_problems(&report, &case["problems"])?;
    if report.status != Status::Done {
        assert_eq!(sandbox.contents(), before, "a failed run has left something");
    }
    for (step, counts) in entries(&case["counts"]) {
        let found = report.steps.iter().find(|metrics| metrics.name == *step).unwrap();
        expect(
            step,
            vec![json!([found.rows_in, found.rows_out, found.rows_bad]).to_string()],
            vec![counts.to_string()],
        )?;
    }
    for (name, text) in entries(&case["written"]) {
        expect(name, vec![sandbox.read(name)], vec![text.as_str().unwrap().to_owned()])?;
    }
    sandbox.cx.given.clear();
    for (sql, text) in entries(&case["queries"]) {
        let table = sandbox.preview(
            &samovar_app::query_pipeline(sql, None, &sandbox.cx.project).unwrap(),
            samovar_app::QUERY_STEP,
            options,
        );
        expect(&format!("{sql} {:?}", table.report.problems), table.lines(), lines(text))?;
    }
    Ok(())
}

#[test]
fn every_case_gives_its_rows_under_every_option() {
    let only = std::env::var("CASE").unwrap_or_default();
    let (mut count, mut failures) = (0, Vec::new());
    for file in std::fs::read_dir(repository("tests/cases")).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "yaml") {
            let (cases, _) = yaml::read(&file).unwrap();
            for (name, case) in entries(&cases).filter(|(name, _)| name.contains(&only)) {
                let known = [
                    "files",
                    "before",
                    "parameters",
                    "given",
                    "error-limit",
                    "steps",
                    "rows",
                    "unordered",
                    "problems",
                    "counts",
                    "written",
                    "queries",
                ];
                assert!(entries(case).all(|(key, _)| known.contains(&key.as_str())), "{name} has an unknown key");
                count += 1;
                let failure = every_option().into_iter().find_map(|options| Some((options, run(case, options).err()?)));
                failures.extend(failure.map(|(options, failure)| format!("{name}, with {options:?}\n{failure}")));
            }
        }
    }
    assert!(
        count > 0 && failures.is_empty(),
        "{} of {count} cases failed:\n\n{}",
        failures.len(),
        failures.join("\n\n")
    );
}

//! Documents open whole and save the same.

use fastrand::Rng;
use samovar_app::App;
use samovar_model::pipeline::Pipeline;
use samovar_model::{Result, yaml};
use serde_json::{Value, json};

use crate::harness::{Sandbox, pipeline, repository};

fn call(sandbox: &Sandbox, name: &str, arguments: Value) -> Result<Value> {
    let app = App::open(&sandbox.cx.project.root).unwrap();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(app.call(name, arguments))
}

#[test]
fn any_text_survives_saving() {
    let rng = &mut Rng::with_seed(1);
    let pieces = [
        "a", "0", "007", "1.10", "e5", "0x1", "null", "no", "~", ": ", " #", "- ", "\n", "\t", " ", "'", "\"", "\\",
        "${x}", "茶", "<<", "\u{1}", ".inf",
    ];
    let mut text = || (0..rng.usize(..4)).map(|_| rng.choice(pieces).unwrap()).collect::<String>();
    for _ in 0..2000 {
        let saved = pipeline(
            json!([{ "name": "a", "type": "later-step", "label": text(), "map": { text(): text() }, "list": [[text(), 1.5, null]] }]),
        );
        let written = yaml::write(&saved).unwrap();
        let opened = Pipeline::from_value(yaml::parse(&written, "saved").unwrap().0).unwrap();
        assert_eq!(opened, saved, "{written}");
        assert_eq!(yaml::write(&opened).unwrap(), written);
    }
}

#[test]
fn numbers_reach_their_settings_as_typed() {
    let (value, _) =
        yaml::parse("茶: [007, 0.10, 1e3, 0x10, 1_000, 12345678901234567890123.45, 9007199254740993, 5, -1.5, no]", "")
            .unwrap();
    assert_eq!(
        value["茶"],
        json!(["007", "0.10", "1e3", "0x10", "1_000", "12345678901234567890123.45", "9007199254740993", 5, -1.5, "no"])
    );
}

#[test]
fn the_samples_and_the_contract_open_and_save_whole() {
    let sandbox = Sandbox::new();
    let files =
        ["samples", "tests/contract"].into_iter().flat_map(|folder| std::fs::read_dir(repository(folder)).unwrap());
    let files: Vec<_> = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.to_string_lossy().ends_with(".pipeline.yaml"))
        .collect();
    assert!(files.len() >= 7);
    for file in files {
        sandbox.write("a.pipeline.yaml", std::fs::read(&file).unwrap());
        let opened = call(&sandbox, "open", json!({ "path": "a.pipeline.yaml" })).unwrap();
        call(&sandbox, "save", json!({ "path": "new/b.pipeline.yaml", "pipeline": opened })).unwrap();
        assert_eq!(call(&sandbox, "open", json!({ "path": "new/b.pipeline.yaml" })).unwrap(), opened, "{file:?}");
    }
}

#[test]
fn commands_keep_to_the_projects_pipelines() {
    let (sandbox, outside) = (Sandbox::new(), Sandbox::new());
    #[cfg(unix)]
    std::os::unix::fs::symlink(outside.path(""), sandbox.path("link")).unwrap();
    let (before, absolute) = (outside.contents(), outside.path("a.pipeline.yaml"));
    let document = json!({ "version": 1, "steps": [] });
    for path in ["../a.pipeline.yaml", absolute.to_str().unwrap(), "samovar.yaml"]
        .into_iter()
        .chain(cfg!(unix).then_some("link/new/a.pipeline.yaml"))
    {
        for (name, arguments) in [
            ("open", json!({ "path": path })),
            ("delete_document", json!({ "path": path })),
            ("save", json!({ "path": path, "pipeline": document })),
        ] {
            assert_eq!(
                call(&sandbox, name, arguments).unwrap_err().problems[0].code.id,
                "BAD_DOCUMENT_PATH",
                "{name} {path}"
            );
        }
    }
    assert_eq!(outside.contents(), before);

    let create = json!({ "path": "a.pipeline.yaml", "pipeline": document, "create": true });
    call(&sandbox, "save", create.clone()).unwrap();
    assert_eq!(call(&sandbox, "save", create).unwrap_err().problems[0].code.id, "DOCUMENT_EXISTS");
}

#[test]
fn a_broken_document_names_its_line() {
    let sandbox = Sandbox::new();
    let bomb =
        (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |text, n| format!("{text}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let broken = [
        ("version: 1\nsteps:\n  - name: a\n   type: rows\n".to_owned(), "BAD_YAML", Some(4)),
        ("version: 1\nsteps: []\nsteps: []\n".to_owned(), "BAD_YAML", Some(3)),
        ("version: 1\nsteps: []\nparamters: {}\n".to_owned(), "UNKNOWN_SETTING", Some(3)),
        ("version: 1\nsteps:\n  - name: a\n".to_owned(), "MISSING_SETTING", Some(3)),
        ("steps: []\nversion: 2\nlater: true\n".to_owned(), "UNKNOWN_VERSION", Some(2)),
        ("version: 1\nsteps:\n  - condition: ! (a = 1)\n".to_owned(), "YAML_TAG", Some(3)),
        ("[".repeat(100_000), "BAD_YAML", None),
        (bomb, "BAD_YAML", None),
        ("#".repeat(17 << 20), "DOCUMENT_TOO_LARGE", None),
    ];
    for (text, code, line) in broken {
        sandbox.write("a.pipeline.yaml", text);
        let problem = Pipeline::read(&sandbox.path("a.pipeline.yaml")).unwrap_err().into_first();
        assert_eq!((problem.code.id, line.and(problem.line)), (code, line), "{problem}");
    }
}

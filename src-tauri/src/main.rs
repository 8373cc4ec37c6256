//! The desktop shell: a window, native menus and dialogs, and one bridge to [`App`].

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod native;
mod projects;

use samovar_app::Problems;
use serde_json::Value;
use tauri::{Emitter, State};

use crate::projects::Current;

/// Answers with JSON text: the webview's own parsing would reorder numeric keys and round long integers.
#[tauri::command]
async fn call(current: State<'_, Current>, name: String, arguments: Value) -> Result<String, Problems> {
    Ok(current.app().await.call(&name, arguments).await?.to_string())
}

fn main() -> anyhow::Result<()> {
    samovar_app::set_up_process(false);
    let current = tauri::async_runtime::block_on(async { Current::first(std::env::args_os().nth(1).map(Into::into)) })?;

    let mut context = tauri::generate_context!();
    // Elsewhere, catching dropped files would end all dragging inside the page.
    context.config_mut().app.windows.iter_mut().for_each(|window| window.drag_drop_enabled = cfg!(target_os = "linux"));

    let status = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(current.clone())
        .on_menu_event(|app, event| drop(app.emit("menu", event.id().as_ref())))
        .invoke_handler(tauri::generate_handler![
            call,
            projects::projects,
            projects::open_project,
            projects::open_samples,
            native::pick_file,
            native::set_menu,
            native::ask,
        ])
        .build(context)?
        .run_return(|_, _| {});

    tauri::async_runtime::block_on(async { current.app().await.shut_down().await });
    std::process::exit(status)
}

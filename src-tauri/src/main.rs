//! The desktop shell: a window, the folder dialog, and one bridge to [`App`]. It holds no logic.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

use std::path::PathBuf;
use std::sync::Arc;

use samovar_app::{App, Problems};
use serde_json::Value;
use tauri::{State, Window};
use tauri_plugin_dialog::DialogExt;
use tokio::sync::{Mutex, oneshot};

/// The project that the window shows. The lock is never held during a command, so `stop` cannot wait behind another.
type Current = Arc<Mutex<App>>;

fn open(folder: &std::path::Path) -> Result<App, Problems> {
    App::open(folder).and_then(|app| app.start_schedules().map(|()| app))
}

/// Answers with JSON text: the webview's own parsing would reorder numeric keys and round long integers.
#[tauri::command]
async fn call(current: State<'_, Current>, name: String, arguments: Value) -> Result<String, Problems> {
    let app = current.lock().await.clone();
    Ok(app.call(&name, arguments).await?.to_string())
}

/// Asks for a folder and makes it the current project. False if the user cancels.
#[tauri::command]
async fn open_project(window: Window, current: State<'_, Current>, title: String) -> Result<bool, Problems> {
    let (answer, answered) = oneshot::channel();
    window.dialog().file().set_parent(&window).set_title(title).pick_folder(|folder| {
        let _ = answer.send(folder.and_then(|folder| folder.into_path().ok()));
    });
    let Ok(Some(folder)) = answered.await else { return Ok(false) };
    let opened = open(&folder)?;
    let previous = std::mem::replace(&mut *current.lock().await, opened);
    previous.shut_down().await;
    Ok(true)
}

fn main() -> anyhow::Result<()> {
    samovar_app::set_up_process(false);
    let folder = std::env::args_os().nth(1).map_or_else(|| PathBuf::from("."), PathBuf::from);
    let current: Current = Arc::new(Mutex::new(tauri::async_runtime::block_on(async { open(&folder) })?));

    let status = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .manage(current.clone())
        .invoke_handler(tauri::generate_handler![call, open_project])
        .build(tauri::generate_context!())?
        .run_return(|_, _| {});

    tauri::async_runtime::block_on(async { current.lock().await.shut_down().await });
    std::process::exit(status)
}

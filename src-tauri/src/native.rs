//! The system's own menus and dialogs. The page gives their words.

use std::path::PathBuf;

use samovar_app::{Problem, Problems};
use serde::Deserialize;
use tauri::menu::{Menu, SubmenuBuilder};
use tauri::{AppHandle, State, Window};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogResult};
use tokio::sync::oneshot;

use crate::projects::Current;

pub async fn pick_folder(window: &Window, title: String) -> Option<PathBuf> {
    let (answer, answered) = oneshot::channel();
    window.dialog().file().set_parent(window).set_title(title).pick_folder(|folder| drop(answer.send(folder)));
    answered.await.ok()??.into_path().ok()
}

/// From the project's folder, if the file is inside it.
#[tauri::command]
pub async fn pick_file(
    window: Window,
    current: State<'_, Current>,
    title: String,
) -> Result<Option<PathBuf>, Problems> {
    let (app, (answer, answered)) = (current.app().await, oneshot::channel());
    let dialog = window.dialog().file().set_parent(&window).set_title(title).set_directory(app.root());
    dialog.pick_file(|file| drop(answer.send(file)));
    let file = answered.await.ok().flatten().and_then(|file| file.into_path().ok());
    Ok(file.map(|file| file.strip_prefix(app.root()).unwrap_or(&file).to_owned()))
}

/// The index of the button that is pressed, of two or three. Closing the dialog counts as the last.
#[tauri::command]
pub async fn ask(window: Window, title: String, message: String, buttons: Vec<String>) -> usize {
    let offered = match buttons.as_slice() {
        [yes, no, cancel] => MessageDialogButtons::YesNoCancelCustom(yes.clone(), no.clone(), cancel.clone()),
        [ok, cancel] => MessageDialogButtons::OkCancelCustom(ok.clone(), cancel.clone()),
        _ => MessageDialogButtons::Ok,
    };
    let (answer, answered) = oneshot::channel();
    let dialog = window.dialog().message(message).title(title).parent(&window).buttons(offered);
    dialog.show_with_result(|result| drop(answer.send(result)));
    let pressed = match answered.await {
        Ok(MessageDialogResult::Custom(label)) => buttons.iter().position(|button| *button == label),
        Ok(MessageDialogResult::Yes | MessageDialogResult::Ok) => Some(0),
        Ok(MessageDialogResult::No) => Some(1),
        _ => None,
    };
    pressed.unwrap_or(buttons.len().saturating_sub(1))
}

#[derive(Deserialize)]
pub struct Submenu {
    title: String,
    /// `None` is a separator.
    items: Vec<Option<Item>>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    title: String,
    /// Only shown. As an accelerator it would take Delete and Ctrl+Z from text fields.
    keys: Option<String>,
}

fn with_keys(title: &str, keys: &str) -> String {
    let keys = keys.replace("Mod", if cfg!(target_os = "macos") { "⌘" } else { "Ctrl" });
    // Only Windows lines up what follows a tab.
    if cfg!(windows) { format!("{title}\t{keys}") } else { format!("{title}  ({keys})") }
}

#[tauri::command]
pub async fn set_menu(app: AppHandle, menus: Vec<Submenu>) -> Result<(), Problems> {
    let build = || {
        // On macOS, copy and paste work only through the default menu.
        let bar = if cfg!(target_os = "macos") { Menu::default(&app) } else { Menu::new(&app) }?;
        for Submenu { title, items } in menus {
            let menu = items.into_iter().fold(SubmenuBuilder::new(&app, title), |menu, item| match item {
                Some(Item { id, title, keys: Some(keys) }) => menu.text(id, with_keys(&title, &keys)),
                Some(Item { id, title, .. }) => menu.text(id, title),
                None => menu.separator(),
            });
            bar.append(&menu.build()?)?;
        }
        app.set_menu(bar)
    };
    Ok(build().map(drop).map_err(Problem::internal)?)
}

//! The project that the window shows, those that it has shown, and the samples.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use samovar_app::{App, Problem, Problems};
use serde::Serialize;
use tauri::{Manager, State, Window};
use tokio::sync::Mutex;

use crate::native;

const MOST_RECENT: usize = 10;

/// The lock is never held during a command, so `stop` cannot wait behind another.
#[derive(Clone)]
pub struct Current(Arc<Mutex<Shown>>);

struct Shown {
    app: App,
    /// If not, `app` is only the folder that the program was started in.
    is_chosen: bool,
    /// The file that the program was started on, until the page has asked for it.
    file: Option<PathBuf>,
}

impl Shown {
    fn open(folder: &Path) -> Result<Self, Problems> {
        let app = App::open(folder)?;
        app.start_schedules().map(|()| Self { app, is_chosen: true, file: None })
    }
}

impl Current {
    /// `given` is a folder, or a file whose project is meant.
    pub fn first(given: Option<PathBuf>) -> Result<Self, Problems> {
        let file = given.as_ref().filter(|path| path.is_file()).and_then(|path| samovar_app::real_path(path).ok());
        let folder = file.as_deref().and_then(Path::parent).or(given.as_deref());
        let here = App::open(folder.unwrap_or(Path::new(".")))?;
        let shown = match given.is_some() || here.is_project() {
            true => Shown { file, ..Shown::open(here.root())? },
            false => Shown { app: here, is_chosen: false, file },
        };
        Ok(Self(Arc::new(shown.into())))
    }

    pub async fn app(&self) -> App {
        self.0.lock().await.app.clone()
    }

    async fn show(&self, folder: &Path) -> Result<(), Problems> {
        let opened = Shown::open(folder)?;
        let previous = std::mem::replace(&mut *self.0.lock().await, opened);
        previous.app.shut_down().await;
        Ok(())
    }
}

fn recent_file(window: &Window) -> Option<PathBuf> {
    Some(window.path().app_config_dir().ok()?.join("recent.json"))
}

/// The latest first.
fn recent(window: &Window) -> Vec<PathBuf> {
    let stored =
        recent_file(window).and_then(|file| serde_json::from_slice::<Vec<PathBuf>>(&fs::read(file).ok()?).ok());
    stored.into_iter().flatten().filter(|folder| folder.is_dir()).collect()
}

#[derive(Serialize)]
pub struct Projects {
    is_chosen: bool,
    recent: Vec<PathBuf>,
    /// To open, from the project's folder.
    file: Option<String>,
}

/// The page asks whenever it shows a project, which makes that the latest.
#[tauri::command]
pub async fn projects(window: Window, current: State<'_, Current>) -> Result<Projects, Problems> {
    let Shown { app, is_chosen, file } = &mut *current.0.lock().await;
    let own = is_chosen.then(|| app.root().to_owned());
    let others = recent(&window).into_iter().filter(|folder| Some(folder) != own.as_ref());
    let recent: Vec<_> = own.iter().cloned().chain(others).take(MOST_RECENT).collect();
    if let (Some(file), Ok(text)) = (recent_file(&window), serde_json::to_string(&recent)) {
        // The list is only a convenience.
        drop(samovar_app::replace_file(&file, &text, false));
    }
    let file = file.take().map(|file| app.shown(&file)).transpose()?;
    Ok(Projects { is_chosen: *is_chosen, recent, file })
}

/// Opens `folder` if it is a recent one, and otherwise asks for one. False if the user cancels.
#[tauri::command]
pub async fn open_project(
    window: Window,
    current: State<'_, Current>,
    title: String,
    folder: Option<PathBuf>,
) -> Result<bool, Problems> {
    let folder = match folder.filter(|folder| recent(&window).contains(folder)) {
        None => native::pick_folder(&window, title).await,
        known => known,
    };
    let Some(folder) = folder else { return Ok(false) };
    current.show(&folder).await.map(|()| true)
}

/// Copies the samples to the user's documents, all but the files that are there, and opens them.
#[tauri::command]
pub async fn open_samples(window: Window, current: State<'_, Current>) -> Result<(), Problems> {
    let home = window.path().document_dir().or_else(|_| window.path().home_dir()).map_err(Problem::internal)?;
    let folder = home.join("Samovar samples");
    samovar_app::new_project::with_samples(&folder)?;
    current.show(&folder).await
}

include!("../scripts/odbc_folder.rs");

fn main() {
    search_odbc_folder();
    tauri_build::build();
}

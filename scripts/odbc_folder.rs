/// Debian registers its ODBC drivers by bare file names, which only its own driver manager knows where to find.
fn search_odbc_folder() {
    if let (Ok("linux"), Ok(processor)) =
        (std::env::var("CARGO_CFG_TARGET_OS").as_deref(), std::env::var("CARGO_CFG_TARGET_ARCH"))
    {
        println!("cargo:rustc-link-arg=-Wl,-rpath,/usr/lib/{processor}-linux-gnu/odbc");
    }
    println!("cargo:rerun-if-changed=build.rs");
}

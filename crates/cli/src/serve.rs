//! The designer in a browser. A pipeline can read and write any of the user's files, so the server listens on
//! loopback only, wants a token for every command, and refuses what another site's page could send: a foreign
//! `Origin`, or the foreign `Host` of a rebound DNS name.

#![allow(clippy::disallowed_methods, reason = "`Embed` calls `canonicalize` in a debug build")]

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use samovar_app::App;
use samovar_app::codes::CANNOT_LISTEN;
use samovar_model::{Problem, Result};
use serde_json::Value;

const MAX_REQUEST_BYTES: usize = 32 << 20;

const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(rust_embed::Embed)]
#[folder = "../../ui/dist"]
#[allow_missing = true]
struct Designer;

struct Server {
    app: App,
    hosts: [String; 2],
    authorization: String,
}

pub fn serve(project: &std::path::Path, port: u16) -> Result<()> {
    let app = App::open(project)?;
    let cannot_listen = |cause| Problem::because(CANNOT_LISTEN, cause).arg("port", port);
    tokio::runtime::Runtime::new().map_err(Problem::internal)?.block_on(async {
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
        let (port, token) = (listener.local_addr().map_err(cannot_listen)?.port(), uuid::Uuid::new_v4().simple());
        let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{port}"));
        let server = Arc::new(Server { app: app.clone(), hosts, authorization: format!("Bearer {token}") });
        let router = Router::new()
            .route("/api/{name}", post(call).layer(middleware::from_fn_with_state(server.clone(), require_token)))
            .fallback(get(asset))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .layer(middleware::from_fn_with_state(server.clone(), require_own_page))
            .with_state(server);
        app.start_schedules()?;
        // After the `#`, the token reaches the page but no log.
        crate::print::text(&format!("Open http://127.0.0.1:{port}/#token={token}\n"))?;
        tokio::select! {
            served = axum::serve(listener, router) => served.map_err(cannot_listen)?,
            () = crate::progress::interrupted() => app.shut_down().await,
        }
        Ok(())
    })
}

async fn require_own_page(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let is_ours =
        |value: &HeaderValue, scheme: &str| server.hosts.iter().any(|host| *value == format!("{scheme}{host}"));
    let (host, origin) = (request.headers().get(header::HOST), request.headers().get(header::ORIGIN));
    if !host.is_some_and(|host| is_ours(host, "")) || origin.is_some_and(|origin| !is_ours(origin, "http://")) {
        return (StatusCode::FORBIDDEN, "Open the address that `samovar serve` printed.").into_response();
    }
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

async fn require_token(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
    if !constant_time_eq::constant_time_eq(given, server.authorization.as_bytes()) {
        return (StatusCode::UNAUTHORIZED, "Open the address that `samovar serve` printed, with its token.")
            .into_response();
    }
    next.run(request).await
}

async fn call(State(server): State<Arc<Server>>, Path(name): Path<String>, Json(arguments): Json<Value>) -> Response {
    match server.app.call(&name, arguments).await {
        Ok(answer) => Json(answer).into_response(),
        Err(problems) => (StatusCode::UNPROCESSABLE_ENTITY, Json(problems)).into_response(),
    }
}

async fn asset(uri: Uri) -> Response {
    let path = Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    match Designer::get(path) {
        Some(file) => ([(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

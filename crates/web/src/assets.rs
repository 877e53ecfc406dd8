//! The pages' files, embedded as they are written.

use crate::http::ApiError;
use axum::{
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use include_dir::{Dir, include_dir};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets");

pub(crate) async fn serve(method: Method, uri: Uri, headers: HeaderMap) -> Result<Response, ApiError> {
    let name = match uri.path() {
        "/" | "/signin" | "/debug.html" => "index.html",
        path => path.trim_start_matches('/'),
    };
    let file = FILES.get_file(name).ok_or(StatusCode::NOT_FOUND)?;
    if !matches!(method, Method::GET | Method::HEAD) {
        return Err(StatusCode::METHOD_NOT_ALLOWED.into());
    }
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let tag = format!("\"{:x}\"", BuildHasherDefault::<DefaultHasher>::new().hash_one(file.contents()));
    let about = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache"), (header::ETAG, &tag)];
    Ok(if headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        (StatusCode::NOT_MODIFIED, about).into_response()
    } else {
        (about, file.contents()).into_response()
    })
}

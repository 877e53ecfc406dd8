use axum::{
    Json,
    extract::{FromRequest, Request, rejection::JsonRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tapline_base::{Lang, Words, text, words};

pub type Reply<T = Value> = Result<Json<T>, ApiError>;

/// Sent as `{"error": {"code": "bad_request", "message": "…", "field": "…"}}`, in the language
/// of the request's `Accept-Language`. Plain [`Words`] convert into a 400.
#[derive(Clone, Debug)]
pub struct ApiError {
    pub status: StatusCode,
    pub why: Words,
    details: Box<Map<String, Value>>,
}

impl ApiError {
    pub fn new(status: StatusCode, why: Words) -> Self {
        Self { status, why, details: Box::default() }
    }

    /// For `map_err`, as in `.map_err(ApiError::of(StatusCode::BAD_GATEWAY))`.
    pub fn of(status: StatusCode) -> impl Fn(Words) -> Self {
        move |why| Self::new(status, why)
    }

    pub fn name_taken() -> Self {
        let why = words!("That name is taken. Choose another.", "这个名称已被使用，请换一个。");
        Self::new(StatusCode::CONFLICT, why).with("field", "name")
    }

    /// One more key beside `message`, such as `field`; or a closer `code`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.into(), value.into());
        self
    }

    pub(crate) fn field(&self) -> Option<&str> {
        self.details.get("field")?.as_str()
    }

    pub(crate) fn body(&self, lang: Lang) -> Value {
        let code = self.status.canonical_reason().unwrap_or("error").to_lowercase().replace(' ', "_");
        let mut error =
            Map::from_iter([("code".into(), code.into()), ("message".into(), self.why.get(lang).into())]);
        error.extend((*self.details).clone());
        json!({"error": error})
    }
}

impl From<Words> for ApiError {
    fn from(why: Words) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }
}

impl From<StatusCode> for ApiError {
    fn from(status: StatusCode) -> Self {
        let why = match status {
            StatusCode::NOT_FOUND => words!("There is nothing at this address.", "这个地址不存在。"),
            StatusCode::METHOD_NOT_ALLOWED => {
                words!("This address does not take that method.", "这个地址不支持该请求方法。")
            }
            StatusCode::PAYLOAD_TOO_LARGE => words!("The request is too large.", "请求内容过大。"),
            StatusCode::UNSUPPORTED_MEDIA_TYPE => words!(
                "Send JSON, with Content-Type: application/json.",
                "请发送 JSON，并设置 Content-Type: application/json。"
            ),
            _ => words!("The request cannot be understood.", "无法理解这个请求。"),
        };
        Self::new(status, why)
    }
}

impl IntoResponse for ApiError {
    /// The guard writes the body, since it knows the language.
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

/// A JSON body whose faults are 400s that name the field.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        match Json::from_request(request, state).await {
            Ok(Json(body)) => Ok(Self(body)),
            Err(fault @ (JsonRejection::JsonDataError(_) | JsonRejection::JsonSyntaxError(_))) => {
                let told = fault.body_text();
                // Serde quotes a value of the wrong type, which may be a key.
                let cause = told.split_once(": ").map_or(&*told, |(_, cause)| cause);
                let cause = cause.split('"').step_by(2).collect::<Vec<_>>().join("…");
                let cause = text::cut(&cause, 300);
                Err(words!("The JSON body is wrong: {cause}", "JSON 请求体有误：{cause}").into())
            }
            Err(fault) => Err(fault.status().into()),
        }
    }
}

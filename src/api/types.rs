//! The results, by type. Unknown members are kept in `other`.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

/// Some servers write `null` for what they leave out.
fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// What a server says of itself.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Discovery {
    /// The revision in use.
    pub protocol_version: String,
    /// The server's capabilities.
    pub capabilities: Value,
    /// Its name and version.
    pub server_info: Option<Value>,
    /// Its advice to the model.
    pub instructions: Option<String>,
}

/// A tool's definition.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    /// What to call it by.
    pub name: String,
    /// What it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    #[serde(default)]
    pub input_schema: Value,
    /// Such as `title`, `outputSchema` and `annotations`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// A tool that the 2026 revision makes a client leave out.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct DroppedTool {
    /// Its name.
    pub name: String,
    /// What is wrong with it.
    pub reason: String,
}

/// All of a server's tools.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ToolList {
    /// Those that can be called.
    pub tools: Vec<Tool>,
    /// Those that cannot.
    #[serde(default)]
    pub dropped: Vec<DroppedTool>,
}

/// One block of a tool's result or a prompt's message.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Content {
    /// Such as `text`, `image` or `resource_link`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The text of a text block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Such as `data` and `mimeType`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// What a tool returned.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallToolResult<S = Value> {
    /// The blocks meant for the model.
    pub content: Vec<Content>,
    /// The result as data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_content: Option<S>,
    /// The tool ran and failed. That is a result for the model, not an [`Error`](crate::Error).
    #[serde(default, deserialize_with = "null_as_default")]
    pub is_error: bool,
    /// The server's metadata.
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub meta: Option<Value>,
}

impl<S> CallToolResult<S> {
    /// The text blocks, one to a line.
    pub fn text(&self) -> String {
        self.content.iter().filter_map(|block| block.text.as_deref()).collect::<Vec<_>>().join("\n")
    }
}

/// A resource's description.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Resource {
    /// What to read it by.
    pub uri: String,
    /// Such as `name`, `description` and `mimeType`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// All of a server's resources.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ResourceList {
    /// In the server's order.
    pub resources: Vec<Resource>,
}

/// A family of resources.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceTemplate {
    /// As in RFC 6570.
    pub uri_template: String,
    /// Such as `name`, `description` and `mimeType`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// All of a server's resource templates.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceTemplateList {
    /// In the server's order.
    pub resource_templates: Vec<ResourceTemplate>,
}

/// One part of a resource.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ResourceContents {
    /// Its text, if it is text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its bytes in base64, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob: Option<String>,
    /// Such as `uri` and `mimeType`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// What a resource holds.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ReadResourceResult {
    /// Its parts.
    pub contents: Vec<ResourceContents>,
}

/// A prompt's definition.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Prompt {
    /// What to get it by.
    pub name: String,
    /// Such as `description` and `arguments`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// All of a server's prompts.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct PromptList {
    /// In the server's order.
    pub prompts: Vec<Prompt>,
}

/// One message of a prompt.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct PromptMessage {
    /// `user` or `assistant`.
    pub role: String,
    /// What is said.
    pub content: Content,
}

/// A prompt with its arguments filled in.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct GetPromptResult {
    /// What it is for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The messages for the model.
    pub messages: Vec<PromptMessage>,
}

/// A tool call that goes on in the server.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    /// What to ask for it by, in this session or a later one.
    pub task_id: String,
    /// `working`, `input_required`, `completed`, `failed` or `cancelled`.
    pub status: String,
    /// What it waits for, by key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_requests: Option<Map<String, Value>>,
    /// Such as `statusMessage`, `result` and `error`.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

/// How the server took a tool call.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Started {
    /// It made a task of it.
    Task(Task),
    /// It answered at once.
    Result(CallToolResult),
}

/// A progress report.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Progress {
    /// How much is done.
    pub progress: f64,
    /// Out of how much, if the server knows.
    pub total: Option<f64>,
    /// What is being done.
    pub message: Option<String>,
}

/// A change notification.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Change {
    /// Such as `notifications/tools/list_changed`.
    pub method: String,
    /// Such as the `uri` of an updated resource.
    pub params: Option<Value>,
}
